import { or, type SQL, sql } from "drizzle-orm";
import { jsonParameter, uuidArray } from "@/db/bulk";
import { holdMembers, runs } from "@/db/schema";
import type { HoldRecord, World } from "@/lib/domain/engine/model/records";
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

/** A run's status as readers must see it: `pausing` from the moment a hold commits, before its row says so. */
export function shownStatus(world: World): SQL<RunStatus> {
  const newlyHeld = or(...world.holds.filter((hold) => !hold.synced).map(notYetReachedBy));
  if (!newlyHeld) return sql`${runs.status}`;
  return sql`(case when ${runs.status} in ('queued', 'running', 'resuming') and ${newlyHeld} then 'pausing' else ${runs.status} end)`;
}

/** Runs with an ancestor that the hold covers and that meets the condition `ancestor`. */
export function heldAncestorOf(hold: HoldRecord, ancestor: SQL = sql`true`): SQL {
  return sql`(${runs.parentId} is not null and ${runs.ancestorIds} && array(select id from ${runs} where has_children and ${heldBy(hold)} and ${ancestor}))`;
}
