import { eq, type SQL, sql } from "drizzle-orm";
import { databaseNow, jsonRows, readTogether, selectFrom } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { familyMeters, pauses, runs } from "@/db/schema";
import { factsByRun } from "@/lib/domain/engine/model/doubt";
import type { Meter } from "@/lib/domain/engine/model/meter";
import type { PauseRecord, RunRecord, World } from "@/lib/domain/engine/model/records";
import { withVouchRecorded } from "@/lib/domain/engine/run/items/vouch";
import { interruptibleStatuses, toRunSummary } from "@/lib/domain/engine/views/run";
import type { RunSummary } from "@/sdk/src/protocol";
import { factsOfFamilies } from "./doubt";
import { noSuchRun } from "./runs";
import { readWorld } from "./world";

export interface SummaryQuery {
  where?: SQL | undefined;
  /** Newest first unless given. */
  orderBy?: SQL | SQL[];
  limit: number;
  /**
   * The hold that the reader is looking at, if any. A leak from before that hold does not count as a doubt under it.
   */
  holdId?: string | undefined;
}

export async function readSummaries(executor: Executor, world: World, query: SummaryQuery): Promise<RunSummary[]> {
  const { where = sql`true`, orderBy = sql`${runs.createdAt} desc, ${runs.id} desc`, limit } = query;
  const clauses = sql`where ${where} order by ${sql.join([orderBy].flat(), sql`, `)} limit ${limit}`;
  const page = sql`with page as materialized (${selectFrom(runs)} ${clauses})`;
  // Only a stopped run can be in doubt. A working run may have very many descendants, so their facts are not read.
  const isStillSyncing = world.holds.some(({ synced }) => !synced);
  const mayBeStopped = isStillSyncing ? sql`true` : sql`status not in ${[...interruptibleStatuses]}`;
  // One statement, so that a run, its pause and its doubts are of the same moment.
  const found = await readTogether(
    executor,
    {
      now: databaseNow,
      page: jsonRows<{ run: RunRecord; pause: PauseRecord | null; familyMeter: Meter | null }>(sql`
        select run, (select row_to_json(pause) from (${selectFrom(pauses)} where id = run."pauseId") pause) as pause,
          (select meter from ${familyMeters} where run."hasChildren" and run_id = run.id) as "familyMeter"
        from page run`),
      facts: factsOfFamilies(sql`select id, "hasChildren" and ${mayBeStopped} as has_children from page`),
    },
    page,
  );
  const present = { ...world, now: found.now };
  const facts = factsByRun(found.facts);
  const hold = world.holds.find(({ id }) => id === query.holdId);
  return found.page.map(({ familyMeter, ...stored }) => {
    const { run, pause } = withVouchRecorded(stored, present);
    return toRunSummary(run, pause, present, facts, { hold, familyMeter });
  });
}

export async function readSummary(executor: Executor, runId: string): Promise<RunSummary> {
  const [run] = await readSummaries(executor, await readWorld(executor), { where: eq(runs.id, runId), limit: 1 });
  if (!run) throw noSuchRun(runId);
  return run;
}
