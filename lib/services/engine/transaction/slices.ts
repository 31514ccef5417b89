/**
 * A press of Pause waits for the transactions that are under way, so none of them may grow with the fleet. Work on many
 * runs is therefore cut into _slices_, each in a transaction of its own.
 */
import { type SQL, sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Database, Executor } from "@/db/database";
import { runs } from "@/db/schema";

/** The most runs in one slice. The embedded database is slower, and does nothing else meanwhile. */
export function sliceSizeOf({ kind }: Database): number {
  return kind === "embedded" ? 100 : 200;
}

/** The ids of the runs that meet `where`, with each run before its descendants. */
export function listRunIds(executor: Executor, where: SQL, limit?: number): Promise<string[]> {
  const limited = limit === undefined ? sql`` : sql`limit ${limit}`;
  return readJson(
    executor,
    sql<string[]>`array(select id from ${runs} where ${where} order by cardinality(ancestor_ids) ${limited})`,
  );
}

export function toSlices<Item>(db: Database, items: Item[]): Item[][] {
  const size = sliceSizeOf(db);
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Lists the runs that meet `where`, outside any transaction. They may have changed by the time that their turn comes. */
export async function listSlices(db: Database, where: SQL): Promise<string[][]> {
  return toSlices(db, await listRunIds(db.orm, where));
}

/** Does `work` on each slice, and lists again in case runs were born meanwhile. So `work` must take its runs off the list. */
export async function untilNoneIsLeft(
  list: () => Promise<string[][]>,
  work: (runIds: string[]) => Promise<unknown>,
): Promise<void> {
  for (let slices = await list(); slices.length > 0; slices = await list())
    for (const slice of slices) await work(slice);
}
