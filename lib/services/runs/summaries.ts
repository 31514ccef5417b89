import { type SQL, sql } from "drizzle-orm";
import { databaseNow, jsonRows, readTogether, selectFrom } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, runs } from "@/db/schema";
import type { PauseRecord, RunRecord } from "@/lib/domain/records";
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
    page: jsonRows<{ run: RunRecord; pause: PauseRecord | null }>(sql`
      select run, (select row_to_json(pause) from (${selectFrom(pauses)} where id = run."pauseId") pause) as pause
      from (${selectFrom(runs)} ${clauses}) run`),
  });
  const present = { ...world, now: found.now };
  return found.page.map(({ run, pause }) => toRunSummary(run, pause, present));
}
