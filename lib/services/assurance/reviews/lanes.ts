import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, runs, workers } from "@/db/schema";
import type { ReviewLane } from "@/lib/contract/assurance/report";
import { toPause } from "@/lib/domain/engine/views/pause";
import { iso } from "@/lib/domain/shared/time";
import { laneWritesOf, writesOfPauses } from "@/lib/services/engine/queries/drain";
import { withIds } from "@/lib/services/engine/queries/filters";

const LANES_SHOWN = 30;

export interface LaneRef {
  runId: string;
  pauseId: string;
  lastPauseId: string;
  /** The run's time counts towards the hold's total, and a worker was executing it. */
  wasWorking: boolean;
  resumingAt: number | null;
}

/** The columns of a `LaneRef`, from `members`. */
export const laneRefColumns: SQL = sql`
  run_id as "runId", pause_id as "pauseId", last_pause_id as "lastPauseId", timed and not idle as "wasWorking",
  ${epochMs(sql`resuming_at`)} as "resumingAt"`;

/**
 * Selects from `members` the runs to show as lanes, slowest first: those in the subquery `cited`, and the slowest
 * others.
 */
export function laneRefs(cited: SQL): SQL<LaneRef[]> {
  const slowestFirst = sql`timed and not idle desc, stopped_at desc nulls first, total_ms desc, run_id`;
  return jsonRows(sql`
    select ${laneRefColumns}
    from members
    where run_id in (${cited} union (select run_id from members order by ${slowestFirst} limit ${LANES_SHOWN}))
    order by ${slowestFirst}`);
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
    writes: writesOfPauses(pauseIds),
    workers: jsonRows<{ id: string; name: string }>(
      sql`select id, name from ${workers} where id in (select worker_id from ${pauses} where id = any(${allPauseIds}))`,
    ),
    ends: jsonRows<{ id: string; at: number; status: NonNullable<ReviewLane["ended"]>["status"] }>(sql`
      select id, ${epochMs(runs.finishedAt)} as at, status from ${runs}
      where ${withIds(refs.map(({ runId }) => runId))} and finished_at is not null`),
  });
  return refs.flatMap(({ runId, pauseId, lastPauseId, resumingAt }) => {
    const [first, last] = [pauseId, lastPauseId].map((wanted) => found.pauses.find(({ id }) => id === wanted));
    if (!first || !last) return [];
    const { releasedAt, resumeStartedAt, resumeEndedAt, resumeOutcome, resumeFailure } = last;
    const end = resumingAt === null ? found.ends.find(({ id }) => id === runId) : undefined;
    const pause = toPause({ ...first, releasedAt, resumeStartedAt, resumeEndedAt, resumeOutcome, resumeFailure }, now);
    return {
      runId,
      agent: first.agent,
      worker: found.workers.find(({ id }) => id === first.workerId)?.name ?? null,
      pause: { ...pause, clean: pause.clean && !inDoubtIds.has(runId) },
      resumingAt: iso(resumingAt),
      ended: end ? { at: iso(end.at), status: end.status } : null,
      ...laneWritesOf(found.writes, pauseId),
    };
  });
}
