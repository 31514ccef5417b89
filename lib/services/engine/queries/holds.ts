import { eq, type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { events, holdMembers, holds, pauses, runs, unfinishedReleases } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { iso } from "@/lib/domain/shared/time";
import { ServiceError } from "@/lib/services/shared/errors";
import { calledOff, isAttached, markedBy, unfinished } from "./filters";

export async function findHold(executor: Executor, holdId: string): Promise<HoldRecord> {
  const [hold] = await executor.select().from(holds).where(eq(holds.id, holdId));
  if (!hold) throw new ServiceError("not_found", `There is no hold ${holdId}.`);
  return hold;
}

/** The rows of `holds` that stand, and that nobody has begun to release, either for some runs or on a ramp. */
export const standsWhole: SQL = sql`(
  ${holds}.released_at is null and ${holds}.runs_per_second is null
  and not exists (select from ${events} where hold_id = ${holds}.id and type = 'hold.runs_released')
  and not exists (select from ${unfinishedReleases} where ${holds}.id = any(hold_ids)))`;

/** The rows of `holds` that stand, and have yet to reach the rows of all their runs. */
export const isReaching: SQL = sql`not synced and released_at is null`;

/**
 * Defines `member`: the hold's runs, each with the pause that the hold found or began. `offset 0` keeps the look-ups on
 * the primary keys. For a large hold the planner would otherwise scan every run and pause that there has ever been.
 */
export function withMembers(hold: HoldRecord): SQL {
  // Runs go on coming to a held effect for as long as the hold stands. Only a pause that the placing began or found counts.
  const since = "effect" in hold.scope ? pauses.requestedAt : runs.createdAt;
  return sql`with member as (
    select
      ${runs.id} as run_id, ${runs.agent}, status, ${markedBy(hold.id)} as is_marked, ${unfinished} as is_unfinished,
      ${since} <= ${iso(hold.createdAt)}::timestamptz as predates_hold, ${isAttached} as is_attached,
      ${pauses.id} as pause_id, ${runs.pauseId} as latest_pause_id, budget, outcome, waiting_on, requested_at, signalled_at, drained_at, stopped_at,
      released_at, finished_at, ${calledOff()} as called_off
    from ${holdMembers}
      cross join lateral (select * from ${runs} where id = ${holdMembers.runId} offset 0) ${runs}
      left join lateral (select * from ${pauses} where id = ${holdMembers.pauseId} offset 0) ${pauses} on true
    where ${holdMembers.holdId} = ${hold.id})`;
}

/** Two intervals for a row of `member` or of `pauses`: how long its pause has taken, and how long its budget allows. */
export const timeSpent: SQL = sql`(coalesce(stopped_at, statement_timestamp()) - requested_at)`;
export const budgetLength: SQL = sql`(
  ((budget ->> 'signalMs')::bigint + (budget ->> 'drainMs')::bigint + (budget ->> 'checkpointMs')::bigint) * interval '1 ms')`;
