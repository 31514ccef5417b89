import { type SQL, sql } from "drizzle-orm";
import { type JsonSql, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { checkpoints, events, pauses, strayWrites } from "@/db/schema";
import { type Activity, type Subject, type Track, timelineOperations } from "@/lib/contract/engine/timeline";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { trackOfKind } from "@/lib/domain/engine/timeline/activities";
import { findRun } from "@/lib/services/engine/queries/runs";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import { eventOfCheckpoint, readActivity } from "./activity";
import { readSteps, unknownAmong } from "./read-steps";
import { firstAround, firstFrom, idOf, inIndexOrder, lastUpTo, milestonesBetween, PAST_LAST_EVENT } from "./seek";

/** The activities that began in the step of an event, if there is such an event. */
async function begunInStepOf(executor: Executor, run: RunRecord, event: JsonSql<number | null>): Promise<Activity[]> {
  const id = await readJson(executor, event);
  if (id === null) return [];
  const { firstEventId, lastEventId, activities } = await readSteps(executor, run, id, id);
  return activities.filter(({ eventId }) => eventId >= firstEventId && eventId <= lastEventId);
}

/** A run that was sent back has taken a step more than once. This finds the last time. */
async function findStep(executor: Executor, run: RunRecord, step: number): Promise<Activity | undefined> {
  const number = sql`(select max(number) from ${checkpoints} where run_id = ${run.id} and step = ${step})`;
  const toStep = sql`(data -> 'step')::int = ${step}`;
  const beginnings = [
    step === 0 ? sql<number>`coalesce(${eventOfCheckpoint(run.id, number)}, 0)` : eventOfCheckpoint(run.id, number),
    idOf(milestonesBetween(run.id, "run.rewound", 0, PAST_LAST_EVENT, toStep, "desc")),
  ];
  const found: Activity[] = [];
  for (const event of beginnings) found.push(...(await begunInStepOf(executor, run, event)));
  return found
    .sort((a, b) => a.eventId - b.eventId)
    .findLast(({ subject }) => subject.type === "step" && subject.step === step);
}

function operationsOn(track: Track): SQL {
  const kinds = Object.entries(trackOfKind).flatMap(([kind, itsTrack]) => (itsTrack === track ? kind : []));
  return sql`(type like 'operation.%' or type like 'effect.%') and data ->> 'kind' in ${kinds}`;
}

/** Every event that can begin an activity of a track meets its condition. Not all that meet it do. */
const mayBegin: Record<Track, SQL> = {
  steps: sql`type in ('run.assigned', 'checkpoint.saved')`,
  calls: operationsOn("calls"),
  effects: operationsOn("effects"),
  waits: operationsOn("waits"),
  checkpoints: sql`type = 'checkpoint.saved'`,
  pauses: sql`type like 'pause.%' or type like 'resume.%'`,
  messages: sql`type like 'message.%'`,
  leases: sql`type = 'lease.changed'`,
  workers: sql`type = 'run.assigned'`,
  notices: sql`type not in ('run.assigned', 'run.unassigned', 'checkpoint.saved', 'lease.changed')
    and type not like 'operation.%' and type not like 'message.%'`,
};

async function findNeighbour(executor: Executor, run: RunRecord, activityId: string, side: 1 | -1) {
  const { activity } = await readActivity(executor, run, activityId);
  const { track } = activity;
  const seek = side === 1 ? firstFrom : lastUpTo;
  for (let place = activity.eventId + side; ; ) {
    const id = await readJson(executor, seek(run.id, place, mayBegin[track]));
    if (id === null) return undefined;
    const { firstEventId, lastEventId, activities } = await readSteps(executor, run, id, id);
    const beyond = activities.filter(
      ({ eventId, track: itsTrack }) =>
        itsTrack === track &&
        (eventId - activity.eventId) * side > 0 &&
        eventId >= firstEventId &&
        eventId <= lastEventId,
    );
    if (beyond.length > 0) return beyond.at(side === 1 ? 0 : -1);
    place = side === 1 ? lastEventId : firstEventId - 1;
  }
}

async function find(executor: Executor, input: unknown): Promise<Activity | undefined> {
  const { runId, ...target } = parse(timelineOperations.findActivity.input, input);
  const { step, pauseId, unknownEffectId, strayWriteId, nextAfter, previousTo } = target;
  const run = await findRun(executor, runId);
  const inStepOf = async (event: JsonSql<number | null>, matches: (subject: Subject) => boolean) =>
    (await begunInStepOf(executor, run, event)).filter(({ subject }) => matches(subject));

  if (step !== undefined) return findStep(executor, run, step);
  if (nextAfter !== undefined) return findNeighbour(executor, run, nextAfter, 1);
  if (previousTo !== undefined) return findNeighbour(executor, run, previousTo, -1);
  if (pauseId !== undefined) {
    const requestedAt = sql`(select requested_at from ${pauses} where id = ${pauseId} and run_id = ${runId})`;
    const event = firstAround(runId, requestedAt, sql`data ->> 'pauseId' = ${pauseId}`);
    return (await inStepOf(event, (subject) => subject.type === "pause" && subject.pauseId === pauseId))[0];
  }
  if (unknownEffectId !== undefined) {
    const event = sql<
      number | null
    >`(select max(id) from ${events} where ${unknownAmong(runId, sql`array[${unknownEffectId}::text]`)})`;
    return (
      await inStepOf(event, (subject) => subject.type === "operation" && subject.operationId === unknownEffectId)
    ).at(-1);
  }
  if (strayWriteId !== undefined) {
    const isThatWrite = sql`(at, data ->> 'description') = (
      select reported_at, description from ${strayWrites} write where write.id = ${strayWriteId})`;
    const eventId = await readJson(
      executor,
      idOf(milestonesBetween(runId, "write.strayed", 0, PAST_LAST_EVENT, isThatWrite)),
    );
    return eventId === null ? undefined : (await readActivity(executor, run, `event-${eventId}`)).activity;
  }
  return undefined;
}

/** Unlike what a page asks for when it opens, a search may have to look through the whole run. */
export async function findActivity(caller: Caller, input: unknown): Promise<{ activityId: string | null }> {
  authorise(caller, "read");
  return { activityId: (await inIndexOrder(caller.db, (executor) => find(executor, input)))?.id ?? null };
}
