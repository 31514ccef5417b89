import { type SQL, sql } from "drizzle-orm";
import { databaseNow, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, runs } from "@/db/schema";
import { toRunSummary } from "@/lib/domain/views/run";
import type { World } from "@/lib/domain/world";
import type { RunSummary } from "@/sdk/src/protocol";

export interface SummaryQuery {
  where?: SQL | undefined;
  /** Newest first unless given. */
  orderBy?: SQL | SQL[];
  limit: number;
}

export async function readSummaries(executor: Executor, world: World, query: SummaryQuery): Promise<RunSummary[]> {
  const { where = sql`true`, orderBy = sql`${runs.createdAt} desc, ${runs.id} desc`, limit } = query;
  const clauses = sql`where ${where} order by ${sql.join([orderBy].flat(), sql`, `)} limit ${limit}`;
  // One statement, so that a run and its pause are of the same moment.
  const found = await readTogether(executor, {
    now: databaseNow,
    runs: rowsOf(runs, clauses),
    pauses: rowsOf(pauses, sql`where id in (select ${runs.pauseId} from ${runs} ${clauses})`),
  });
  const pausesById = new Map(found.pauses.map((pause) => [pause.id, pause]));
  const present = { ...world, now: found.now };
  return found.runs.map((run) => toRunSummary(run, pausesById.get(run.pauseId ?? "") ?? null, present));
}
