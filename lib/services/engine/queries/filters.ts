import { and, inArray, or, type SQL, sql } from "drizzle-orm";
import { jsonParameter, uuidArray } from "@/db/bulk";
import { holdMembers, operations, runs } from "@/db/schema";
import { type HoldRecord, openOperationStatuses, type World } from "@/lib/domain/engine/model/records";
import { interruptibleStatuses } from "@/lib/domain/engine/views/run";
import type { Labels, RunStatus, Scope } from "@/sdk/src/protocol";

export const unfinished: SQL = sql`${runs.finishedAt} is null`;

export const isAttached: SQL = sql`${runs.sessionKey} is not null`;

/** The rows of `pauses`, under this name, for which the domain's `isCalledOff` holds. */
export function calledOff(name = "pauses"): SQL {
  return sql.raw(`((${name}.attached and ${name}.outcome = 'aborted' and ${name}.drained_at is null) is true)`);
}

/**
 * Runs that have stopped, although their rows say so only in `vouch`. A replica of version 0.1.0 leaves that column
 * as it is, so it counts only while the rest of the row has not moved on.
 */
export const isVouched: SQL = sql`(
  ${runs.vouch} is not null and (${runs.vouch} -> 'epoch')::int = ${runs.epoch} and ${runs.status} in ('running', 'resuming'))`;

export function vouchedFor(holdId: string): SQL {
  return sql`(${isVouched} and ${runs.vouch} ->> 'holdId' = ${holdId})`;
}

/** Runs that a worker is executing. */
export const isOwned: SQL = sql`(${runs.workerId} is not null and not ${isVouched})`;

export function withIds(runIds: Iterable<string>): SQL {
  return sql`${runs.id} = any(${uuidArray(runIds)})`;
}

/**
 * Keeps the planner from finding rows by this condition, where their ids are given beside it. A pause or a release changes
 * every run at once, so the statistics may call a status or a worker rare just when all runs have it.
 */
export function unindexed(condition: SQL): SQL {
  return sql`(${condition}) is true`;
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
  // The conditions on `parent_id` and on empty labels change nothing, but let the planner use the partial indexes.
  const ofAgent =
    "agent" in scope
      ? sql`(${runs.agent} = ${scope.agent} or ${runs.parentId} is not null and ${scope.agent} = any(${runs.ancestorAgents}))`
      : undefined;
  const labelled = "labels" in scope ? sql`(${runs.labels} <> '{}' and ${withLabels(scope.labels)})` : undefined;
  return and(ofAgent, labelled) ?? sql`true`;
}

export function markedBy(holdId: string): SQL {
  return sql`${holdId}::uuid = any(${runs.holdIds})`;
}

/** The rows of `operations` that are effects of this name. */
export function effectsNamed(name: string): SQL {
  return sql`(${operations.kind} = 'effect' and coalesce(${operations.label}, ${operations.key}) = ${name})`;
}

/** The runs for which the domain's `hasOpenEffect` holds. Each half has a small partial index. */
export function withOpenEffect(name: string): SQL {
  return sql`${runs.id} in (
    select run_id from ${operations} where ${operations.status} in ${listOf(openOperationStatuses)} and ${effectsNamed(name)}
    union all select run_id from ${operations} where ${operations.ambiguous} and ${effectsNamed(name)})`;
}

/** Once a hold on an effect is synced, a run can only come to that effect through the gate, which marks it. */
function hasReachedEffectOf({ id, scope, synced }: HoldRecord): SQL {
  if (!("effect" in scope)) return sql`true`;
  return synced ? markedBy(id) : sql`(${markedBy(id)} or ${withOpenEffect(scope.effect)})`;
}

/** The runs that a standing hold covers. Like the domain's `holdsCovering`, it does not ask whether their rows say so. */
export function coveredBy(hold: HoldRecord): SQL {
  return sql`(${unfinished} and ${withinScope(hold.scope)} and not ${hold.id}::uuid = any(${runs.releasedHoldIds})
    and ${hasReachedEffectOf(hold)})`;
}

/** The runs that a standing hold covers, and whose rows do not say so yet. */
export function notYetReachedBy(hold: HoldRecord): SQL {
  return sql`(${coveredBy(hold)} and not ${markedBy(hold.id)})`;
}

/** Unfinished runs that the hold covers, or that have yet to follow its release. It finds few among many quickly. */
export function heldBy(hold: HoldRecord): SQL {
  if (!hold.synced && hold.releasedAt === null) return coveredBy(hold);
  const isMember = sql`${runs.id} in (select run_id from ${holdMembers} where hold_id = ${hold.id})`;
  return sql`(${unfinished} and ${isMember} and ${markedBy(hold.id)})`;
}

/** Written out in the statement, so that the planner can use the partial indexes on a status. */
export function listOf(names: readonly string[]): SQL {
  return sql.raw(`(${names.map((name) => `'${name}'`).join(", ")})`);
}

function statusAfterRelease({ releasingHoldIds }: World): SQL<RunStatus> {
  if (releasingHoldIds.length === 0) return sql`${runs.status}`;
  const releasing = uuidArray(releasingHoldIds);
  const isNewlyReleased = sql`${runs.status} = 'paused' and ${runs.holdIds} <> '{}' and ${runs.holdIds} <@ ${releasing}`;
  const released = sql`case when ${isAttached} then 'running' else 'queued' end`;
  return sql`(case when ${isVouched} or ${isNewlyReleased} then ${released} else ${runs.status} end)`;
}

/** The same as the function of this name in the domain's view of a run. */
function isPausedAlone({ holds }: World): SQL {
  const onEffects = holds.filter(({ scope }) => "effect" in scope);
  if (onEffects.length === 0) return sql`false`;
  const hasJoined = (some: HoldRecord[]) => sql`${runs.holdIds} && ${uuidArray(some.map(({ id }) => id))}`;
  return sql`(${runs.status} = 'paused' and ${runs.hasChildren} and ${hasJoined(onEffects)}
    and not ${hasJoined(holds.filter((hold) => !onEffects.includes(hold)))})`;
}

/**
 * A run's status as readers must see it, before its row says so: `pausing` from the moment that a hold commits, `paused`
 * once its worker has vouched for it, and `queued` from the moment that its last hold is released. It must agree with
 * what `readSummaries` gives for one run. That reads no operations, so a hold on an effect shows only once the row says so.
 */
export function shownStatus(world: World): SQL<RunStatus> {
  const status = statusAfterRelease(world);
  const newlyHeld = or(
    ...world.holds.filter(({ synced, scope }) => !synced && !("effect" in scope)).map(notYetReachedBy),
  );
  if (!newlyHeld) return status;
  return sql`(case when (${status} in ${listOf(interruptibleStatuses)} or ${isPausedAlone(world)}) and ${newlyHeld}
    then case when ${isVouched} then 'paused' else 'pausing' end else ${status} end)`;
}

/** The same as comparing `shownStatus`, but it lets the planner use the index of statuses whenever that is safe. */
export function shownAs(world: World, statuses: RunStatus[]): SQL {
  const aheadOfRows: RunStatus[] = [
    ...(world.releasingHoldIds.length > 0 ? (["queued", "running"] as const) : []),
    ...(world.holds.some((hold) => !hold.synced) ? (["pausing", "paused"] as const) : []),
  ];
  const isShown = inArray(shownStatus(world), statuses);
  const isStored = inArray(runs.status, statuses);
  if (aheadOfRows.length === 0) return isStored;
  return statuses.some((status) => aheadOfRows.includes(status)) ? isShown : sql`(${isStored} and ${isShown})`;
}

/** Runs with an ancestor that the hold covers and that meets the condition `ancestor`. */
export function heldAncestorOf(hold: HoldRecord, ancestor: SQL = sql`true`): SQL {
  return sql`(${runs.parentId} is not null and exists (
    select from unnest(${runs.ancestorIds}) ancestor_id, lateral (select * from ${runs} where id = ancestor_id offset 0) ${runs}
    where ${coveredBy(hold)} and ${ancestor}))`;
}
