import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, operations, pauses, strayWrites } from "@/db/schema";
import { type TimelineOutline, timelineOperations } from "@/lib/contract/engine/timeline";
import { unknownEffect } from "@/lib/services/engine/queries/doubt";
import { findRun } from "@/lib/services/engine/queries/runs";
import { recordVouchOf } from "@/lib/services/engine/transaction/record-vouches";
import { readTrimmed } from "@/lib/services/engine/trims/boundary";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { readSteps } from "./read-steps";
import { areTooMany, between, inIndexOrder, lastUpTo, PAST_LAST_EVENT, timeOf } from "./seek";

const RECENT_EVENTS = 100;
const LATEST_LISTED = 10;
/** An activity takes up to two events, so this many are enough for the list. */
const EVENTS_OF_LATEST = 3 * LATEST_LISTED;
const MOST_IDLE_STRETCHES = 20;

function longestStops(runId: string) {
  return jsonRows<TimelineOutline["idle"][number]>(sql`
    select ${epochMs(pauses.stoppedAt)} as start, ${epochMs(pauses.releasedAt)} as "end" from ${pauses}
    where run_id = ${runId} and stopped_at is not null and outcome not in ('finished', 'killed')
    order by released_at - stopped_at desc nulls first limit ${MOST_IDLE_STRETCHES}`);
}

export async function getTimelineOutline(caller: Caller, input: unknown): Promise<{ outline: TimelineOutline | null }> {
  authorise(caller, "read");
  const { runId, after } = parse(timelineOperations.getTimelineOutline.input, input);
  await recordVouchOf(caller, runId);
  return { outline: await inIndexOrder(caller.db, (executor) => readOutline(executor, runId, after)) };
}

async function readOutline(
  executor: Executor,
  runId: string,
  after: number | undefined,
): Promise<TimelineOutline | null> {
  // The id is read before all else, so that an event which is recorded meanwhile causes another answer.
  const lastEventId = (await readJson(executor, lastUpTo(runId, PAST_LAST_EVENT))) ?? 0;
  if (after === lastEventId && after > 0) return null;
  const run = await findRun(executor, runId);

  const found = await readTogether(executor, {
    recent: jsonRows<{ id: number; type: string }>(
      sql`select id, type from ${events} ${between(runId, 0, lastEventId, undefined, "desc")} limit ${RECENT_EVENTS}`,
    ),
    lastEventAt: timeOf(lastEventId),
    isLong: areTooMany(runId, 0, lastEventId),
    unknownEffects: sql<number>`(select count(*) from ${operations} where run_id = ${runId} and ${unknownEffect})`,
    hasStrayWrites: sql<boolean>`exists (select from ${strayWrites} where run_id = ${runId})`,
  });
  const { recent, isLong } = found;
  // No step follows a kill, so the last steps always have the kill, and the last assignment comes with them.
  const { activities } = await readSteps(executor, run, recent[EVENTS_OF_LATEST]?.id ?? 0, lastEventId);
  const trimmed = await readTrimmed(executor, runId);
  const worker = activities.findLast(({ track }) => track === "workers")?.subject;
  return {
    lastEventId,
    lastEventAt: found.lastEventAt ?? run.createdAt,
    recent: {
      afterEventId: recent.length < RECENT_EVENTS ? 0 : Math.min(...recent.map(({ id }) => id)) - 1,
      lastOfType: Object.fromEntries(recent.toReversed().map(({ type, id }) => [type, id])),
    },
    isLong,
    idle: isLong ? await readJson(executor, longestStops(runId)) : [],
    latest: activities
      .filter(({ track }) => track !== "steps")
      // Activities are in the order of their events, but a call or a pause's phase may have begun before its event.
      .sort((a, b) => a.start - b.start)
      .slice(-LATEST_LISTED)
      .reverse(),
    checkpoints: run.checkpointCount - (trimmed ? trimmed.firstCheckpoint - 1 : 0),
    trimmed,
    workerName: worker?.type === "worker" ? worker.workerName : null,
    kill: activities.findLast(({ subject }) => subject.type === "event" && subject.event.type === "run.killed") ?? null,
    unknownEffects: found.unknownEffects,
    has: {
      children: run.hasChildren,
      leases: run.hasLeases,
      messages: run.messageCount > 0,
      strayWrites: found.hasStrayWrites,
    },
  };
}
