import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, isNotable, operations, pauses, runs, workers } from "@/db/schema";
import type { DrainedEffect, ReviewLane } from "@/lib/contract/assurance/report";
import { toPause } from "@/lib/domain/engine/views/pause";
import { iso } from "@/lib/domain/shared/time";
import { withIds } from "@/lib/services/engine/queries/filters";

const LANES_SHOWN = 30;
const EFFECTS_SHOWN = 3;

export interface LaneRef {
  runId: string;
  pauseId: string;
  lastPauseId: string;
  /** The run's time counts towards the hold's total, and a worker was executing it. */
  wasWorking: boolean;
}

/**
 * Selects from `members` the runs to show as lanes, slowest first: those in the subquery `cited`, and the slowest
 * others.
 */
export function laneRefs(cited: SQL): SQL<LaneRef[]> {
  const slowestFirst = sql`timed and not idle desc, stopped_at desc nulls first, total_ms desc, run_id`;
  return jsonRows(sql`
    select run_id as "runId", pause_id as "pauseId", last_pause_id as "lastPauseId", timed and not idle as "wasWorking"
    from members
    where run_id in (${cited} union (select run_id from members order by ${slowestFirst} limit ${LANES_SHOWN}))
    order by ${slowestFirst}`);
}

type EffectRow = Omit<DrainedEffect, "startedAt" | "endedAt"> & {
  pauseId: string;
  startedAt: number;
  endedAt: number | null;
};

/** An effect that became unknown may since have been resolved or done again, so that moment is read from its event. */
function effectsDuring(pauseIds: string[]): SQL<EffectRow[]> {
  const stop = sql`coalesce(pause.stopped_at, 'infinity')`;
  return jsonRows(sql`
    select pause.id as "pauseId", effect.* from ${pauses} pause cross join lateral (
      select operation.id as "operationId", coalesce(label, key) as name,
        ${epochMs(sql`case when started_at <= ${stop} then started_at else created_at end`)} as "startedAt",
        ${epochMs(sql`coalesce(given_up.at, ended_at)`)} as "endedAt",
        case when given_up.at is null then status else 'unknown' end as outcome
      from ${operations} operation left join lateral (
        select at from ${events}
        where ${isNotable} and type = 'effect.unknown' and run_id = pause.run_id
          and at between pause.requested_at and ${stop} and data ->> 'operationId' = operation.id::text
        limit 1
      ) given_up on true
      where operation.run_id = pause.run_id and operation.step = pause.step and kind in ('effect', 'lease', 'release') and (
        given_up.at is not null
        or (status = 'in_flight' and pause.stopped_at is null)
        or (status in ('succeeded', 'failed') and ended_at between pause.requested_at and ${stop})
      )
      order by "endedAt" desc nulls first, "startedAt" limit ${EFFECTS_SHOWN}
    ) effect
    where pause.id = any(${uuidArray(pauseIds)}) and not pause.idle
    order by "endedAt" nulls last, "startedAt" desc`);
}

export async function readLanes(
  executor: Executor,
  refs: LaneRef[],
  inDoubtIds: ReadonlySet<string>,
  now: number,
): Promise<ReviewLane[]> {
  if (refs.length === 0) return [];
  const pauseIds = refs.map(({ pauseId }) => pauseId);
  const allPauseIds = uuidArray([...pauseIds, ...refs.map(({ lastPauseId }) => lastPauseId)]);
  const found = await readTogether(executor, {
    pauses: rowsOf(pauses, sql`where id = any(${allPauseIds})`),
    effects: effectsDuring(pauseIds),
    workers: jsonRows<{ id: string; name: string }>(
      sql`select id, name from ${workers} where id in (select worker_id from ${pauses} where id = any(${allPauseIds}))`,
    ),
    ends: jsonRows<{ id: string; at: number; status: NonNullable<ReviewLane["ended"]>["status"] }>(sql`
      select id, ${epochMs(runs.finishedAt)} as at, status from ${runs}
      where ${withIds(refs.map(({ runId }) => runId))} and finished_at is not null`),
  });
  return refs.flatMap(({ runId, pauseId, lastPauseId }) => {
    const [first, last] = [pauseId, lastPauseId].map((wanted) => found.pauses.find(({ id }) => id === wanted));
    if (!first || !last) return [];
    const { releasedAt, resumeStartedAt, resumeEndedAt, resumeOutcome, resumeFailure } = last;
    const end = releasedAt === null ? found.ends.find(({ id }) => id === runId) : undefined;
    const pause = toPause({ ...first, releasedAt, resumeStartedAt, resumeEndedAt, resumeOutcome, resumeFailure }, now);
    return {
      runId,
      agent: first.agent,
      worker: found.workers.find(({ id }) => id === first.workerId)?.name ?? null,
      pause: { ...pause, clean: pause.clean && !inDoubtIds.has(runId) },
      ended: end ? { at: iso(end.at), status: end.status } : null,
      effects: found.effects
        .filter((effect) => effect.pauseId === pauseId)
        .map(({ operationId, name, startedAt, endedAt, outcome }) => {
          return { operationId, name, startedAt: iso(startedAt), endedAt: iso(endedAt), outcome };
        }),
    };
  });
}
