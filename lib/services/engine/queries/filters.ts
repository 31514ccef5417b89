import { or, type SQL, sql } from "drizzle-orm";
import { jsonParameter, uuidArray } from "@/db/bulk";
import { holdMembers, runs } from "@/db/schema";
import type { HoldRecord, World } from "@/lib/domain/engine/model/records";
import { interruptibleStatuses } from "@/lib/domain/engine/views/run";
import type { Labels, RunStatus, Scope } from "@/sdk/src/protocol";

export const unfinished: SQL = sql`${runs.finishedAt} is null`;

export function withIds(runIds: Iterable<string>): SQL {
  return sql`${runs.id} = any(${uuidArray(runIds)})`;
}

export function descendantsOf(runIds: string[]): SQL {
  return sql`(${runs.parentId} is not null and ${runs.ancestorIds} && ${uuidArray(runIds)})`;
}

export function withDescendants(runIds: string[]): SQL {
  return sql`(${withIds(runIds)} or ${descendantsOf(runIds)})`;
}

export function withLabels(labels: Labels): SQL {
  return sql`${runs.labels} @> ${jsonParameter(labels)}::jsonb`;
}

/** The runs in a scope. It must agree with the domain's `inScope`, which decides the same for one run in memory. */
export function withinScope(scope: Scope): SQL {
  if ("runIds" in scope) return withDescendants(scope.runIds);
  if ("agent" in scope) return sql`(${runs.agent} = ${scope.agent} or ${scope.agent} = any(${runs.ancestorAgents}))`;
  return "labels" in scope ? withLabels(scope.labels) : sql`true`;
}

export function markedBy(holdId: string): SQL {
  return sql`${holdId}::uuid = any(${runs.holdIds})`;
}

/** Unfinished runs that the hold covers, and whose rows do not say so yet. */
export function notYetReachedBy(hold: HoldRecord): SQL {
  return sql`(${unfinished} and ${withinScope(hold.scope)} and not ${markedBy(hold.id)} and not ${hold.id}::uuid = any(${runs.releasedHoldIds}))`;
}

/** Unfinished runs that the hold covers. */
export function heldBy(hold: HoldRecord): SQL {
  const isMember = sql`${runs.id} in (select run_id from ${holdMembers} where hold_id = ${hold.id})`;
  const marked = sql`(${unfinished} and ${isMember} and ${markedBy(hold.id)})`;
  return hold.synced || hold.releasedAt !== null ? marked : sql`(${marked} or ${notYetReachedBy(hold)})`;
}

/** Written out in the statement, so that the planner can use the partial indexes on a status. */
export function listOf(names: readonly string[]): SQL {
  return sql.raw(`(${names.map((name) => `'${name}'`).join(", ")})`);
}

function statusAfterRelease({ holds, releasingHoldIds }: World): SQL<RunStatus> {
  if (releasingHoldIds.length === 0) return sql`${runs.status}`;
  const isNewlyReleased = sql`${runs.status} = 'paused' and ${runs.holdIds} && ${uuidArray(releasingHoldIds)}
    and not ${runs.holdIds} && ${uuidArray(holds.map(({ id }) => id))}`;
  return sql`(case when ${isNewlyReleased} then 'queued' else ${runs.status} end)`;
}

/**
 * A run's status as readers must see it, before its row says so: `pausing` from the moment that a hold commits, and
 * `queued` from the moment that its last hold is released. It must agree with the domain's `toRunSummary`.
 */
export function shownStatus(world: World): SQL<RunStatus> {
  const status = statusAfterRelease(world);
  const newlyHeld = or(...world.holds.filter((hold) => !hold.synced).map(notYetReachedBy));
  if (!newlyHeld) return status;
  return sql`(case when ${status} in ${listOf(interruptibleStatuses)} and ${newlyHeld} then 'pausing' else ${status} end)`;
}

/** Runs with an ancestor that the hold covers and that meets the condition `ancestor`. */
export function heldAncestorOf(hold: HoldRecord, ancestor: SQL = sql`true`): SQL {
  return sql`(${runs.parentId} is not null and ${runs.ancestorIds} && array(select id from ${runs} where has_children and ${heldBy(hold)} and ${ancestor}))`;
}
