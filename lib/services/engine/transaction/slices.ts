/**
 * A press of Pause waits for the transactions that are under way, so none of them may grow with the fleet. Work on many
 * runs is therefore cut into _slices_, each in a transaction of its own.
 */
import { type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Database, Executor } from "@/db/database";
import { runs } from "@/db/schema";

export const SLICE_RUNS = 100;

/** The ids of the runs that meet `where`, with each run before its descendants. */
export function listRunIds(executor: Executor, where: SQL, limit?: number): Promise<string[]> {
  const limited = limit === undefined ? sql`` : sql`limit ${limit}`;
  return readJson(
    executor,
    sql<string[]>`array(select id from ${runs} where ${where} order by cardinality(ancestor_ids) ${limited})`,
  );
}

/** Lists the runs that meet `where`, outside any transaction. They may have changed by the time that their turn comes. */
export async function listSlices({ orm }: Database, where: SQL): Promise<string[][]> {
  const ids = await listRunIds(orm, where);
  return Array.from({ length: Math.ceil(ids.length / SLICE_RUNS) }, (_, at) =>
    ids.slice(at * SLICE_RUNS, (at + 1) * SLICE_RUNS),
  );
}

/** Does `work` on each slice, and lists again in case runs were born meanwhile. So `work` must take its runs off the list. */
export async function untilNoneIsLeft(
  list: () => Promise<string[][]>,
  work: (runIds: string[]) => Promise<unknown>,
): Promise<void> {
  for (let slices = await list(); slices.length > 0; slices = await list())
    for (const slice of slices) await work(slice);
}
