/**
 * Builds the activities of some consecutive steps. Calls, effects and waits end with their step, so its own events are
 * enough for them. What can outlast a step is a worker's ownership, a pause, a lease and the doubt about an effect, and
 * only the events of those are read from the rest of the run.
 */

import { type InferSelectModel, type SQL, sql } from "drizzle-orm";
import { readJson, readTogether, rowsOf, timestampOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, pauses } from "@/db/schema";
import { isNotable } from "@/db/schema/engine/events";
import type { EventView } from "@/lib/contract/engine/events";
import type { Activity } from "@/lib/contract/engine/timeline";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { activitiesOf } from "@/lib/domain/engine/timeline/run-timeline";
import { iso } from "@/lib/domain/shared/time";
import { firstKeptEvent } from "@/lib/services/engine/trims/boundary";
import {
  between,
  endsStep,
  eventRows,
  firstFrom,
  idAfter,
  idOf,
  lastUpTo,
  milestonesBetween,
  PAST_LAST_EVENT,
  placeOfTime,
} from "./seek";

type EventRow = InferSelectModel<typeof events>;

export interface Steps {
  /** No activity is missing between these two events. At the ends of the run they are 0 and `PAST_LAST_EVENT`. */
  firstEventId: number;
  lastEventId: number;
  /** Every activity that overlaps those events, and a few others. */
  activities: Activity[];
}

/** A step can be very long. Its calls, effects and waits that lie wholly this many events away are left out. */
const NEAR_EVENTS = 600;

export const toEventView = (row: EventRow) => ({ ...row, at: iso(row.at) }) as EventView;

/** Leaves out the routine operations of some steps that ended before one of their events, or began after another. */
function nearOperations(runId: string, first: number, last: number, nearFirst: number, nearLast: number): SQL {
  const began = sql`at - coalesce((data -> 'durationMs')::float8, 0) * interval '1 ms'`;
  const operationEvents = between(runId, first, last, sql`data ->> 'operationId' is not null`);
  return sql`type not like 'operation.%' or data ->> 'operationId' in (
    select data ->> 'operationId' from (select * from ${events} ${operationEvents}) event group by 1
    having bool_or(type not like 'operation.%') or (
      (max(id) >= ${nearFirst} or max(id) is distinct from max(id) filter (where type = 'operation.ended'))
      and min(${began}) <= coalesce((select at from ${events} where id = ${nearLast}), 'infinity')))`;
}

/** The steps in which the events with ids from `from` to `to` were recorded. */
export async function readSteps(executor: Executor, run: RunRecord, from: number, to: number): Promise<Steps> {
  const edges = await readTogether(executor, {
    first: lastUpTo(run.id, from, endsStep),
    last: firstFrom(run.id, to + 1, endsStep),
    firstKept: firstKeptEvent(run.id),
  });
  const [first, last] = [edges.first ?? 0, edges.last ?? PAST_LAST_EVENT];
  const near = await readTogether(executor, {
    first: idAfter(NEAR_EVENTS, between(run.id, first, from, undefined, "desc")),
    last: idAfter(NEAR_EVENTS, between(run.id, to, last)),
  });
  const [nearFirst, nearLast] = [near.first ?? first, near.last ?? last];
  const isNear =
    nearFirst > first || nearLast < last ? nearOperations(run.id, first, last, nearFirst, nearLast) : undefined;
  const own = await readJson(executor, eventRows(between(run.id, first, last, isNear)));
  const opening = first === 0 ? undefined : own[0];
  const closing = last === PAST_LAST_EVENT ? undefined : own.at(-1);
  const earlier = opening ? await readEarlier(executor, run, opening) : [];
  const known = [...earlier, ...own].map(toEventView);
  const elsewhere = [
    ...(closing ? await readLater(executor, run, closing, known) : []),
    ...(opening || closing ? await readVerdicts(executor, run.id, known) : []),
  ];
  const activities = activitiesOf(
    [...known, ...elsewhere.map(toEventView)].sort((a, b) => a.id - b.id),
    { attached: run.session !== null },
  );
  // The steps outside the two checkpoints are built from only a few of their events, and would be wrong. So are
  // those that have been trimmed.
  const firstWhole = Math.max(first, edges.firstKept);
  const isWhole = ({ track, eventId }: Activity) => track !== "steps" || (eventId >= firstWhole && eventId < last);
  return { firstEventId: nearFirst, lastEventId: nearLast, activities: activities.filter(isWhole) };
}

/** The events of the pause that was under way at a moment, if one was. */
async function readPauseAt(executor: Executor, { id: runId, pauseId }: RunRecord, at: number): Promise<EventRow[]> {
  if (pauseId === null) return [];
  const clauses = sql`where run_id = ${runId} and requested_at <= ${timestampOf(at)} order by requested_at desc limit 1`;
  const [pause] = await readJson(executor, rowsOf(pauses, clauses));
  if (!pause || (pause.stoppedAt !== null && pause.stoppedAt < at)) return [];
  const from = placeOfTime(runId, timestampOf(pause.requestedAt));
  const to = pause.stoppedAt === null ? PAST_LAST_EVENT : placeOfTime(runId, timestampOf(pause.stoppedAt + 1));
  const ofPause = sql`type like 'pause.%' and data ->> 'pauseId' = ${pause.id}`;
  return readJson(executor, eventRows(between(runId, from, to, ofPause)));
}

/** What began before a checkpoint and went on past it. */
async function readEarlier(executor: Executor, run: RunRecord, { id, at }: EventRow): Promise<EventRow[]> {
  const leaseChanges = sql`select id, data from ${events} ${milestonesBetween(run.id, "lease.changed", 0, id)}`;
  const lateResults = milestonesBetween(
    run.id,
    "write.strayed",
    id,
    PAST_LAST_EVENT,
    sql`data ->> 'kind' = 'late_result'`,
  );
  const startOfEffect = sql`type = 'operation.started' and data ->> 'operationId' = unknown.operation_id`;
  const found = await readTogether(executor, {
    assignment: eventRows(sql`${milestonesBetween(run.id, "run.assigned", 0, id, undefined, "desc")} limit 1`),
    leases: eventRows(sql`where id = any(array(
      select max(id) from (${leaseChanges}) change group by data ->> 'leaseId'
      having max(id) > coalesce(max(id) filter (where data ->> 'status' in ('released', 'lost')), 0)))`),
    lateEffects: eventRows(sql`where id = any(array(
      select ${lastUpTo(run.id, sql`unknown.event_id`, startOfEffect)} from (
        select id as event_id, data ->> 'operationId' as operation_id from ${events}
        where ${unknownAmong(run.id, sql`array(select data ->> 'operationId' from ${events} ${lateResults})`)}
          and id < ${id}) unknown))`),
  });
  const pause = await readPauseAt(executor, run, at);
  return [...Object.values(found).flat(), ...pause];
}

/** The ends of what was still going on at a checkpoint. */
async function readLater(
  executor: Executor,
  run: RunRecord,
  { id, at }: EventRow,
  known: EventView[],
): Promise<EventRow[]> {
  const nextAssignment = idOf(milestonesBetween(run.id, "run.assigned", id, PAST_LAST_EVENT));
  const ownersLastStep = lastUpTo(run.id, sql`coalesce(${nextAssignment}, ${PAST_LAST_EVENT}::bigint)`, endsStep);
  const endsOwnership = sql`type in ('run.unassigned', 'run.assigned', 'run.completed', 'run.failed', 'run.killed')`;
  const leases = new Map(
    known.flatMap(({ type, data }) => (type === "lease.changed" ? [[data.leaseId, data.status]] : [])),
  );
  const nextChanges = [...leases]
    .filter(([, status]) => status !== "released" && status !== "lost")
    .map(([leaseId]) =>
      idOf(milestonesBetween(run.id, "lease.changed", id, PAST_LAST_EVENT, sql`data ->> 'leaseId' = ${leaseId}`)),
    );
  const ids = sql.join([firstFrom(run.id, ownersLastStep, endsOwnership), ...nextChanges], sql`, `);
  const ends = await readJson(executor, eventRows(sql`where id = any(array[${ids}])`));
  return [...ends, ...(await readPauseAt(executor, run, at))];
}

/** The events that declare one of these operations unknown. */
export function unknownAmong(runId: string, operationIds: SQL): SQL {
  return sql`${isNotable} and run_id = ${runId} and type = 'effect.unknown' and data ->> 'operationId' = any(${operationIds})`;
}

/** All that was ever learnt about the effects that were left unknown, or that have not ended, among some events. */
async function readVerdicts(executor: Executor, runId: string, known: EventView[]): Promise<EventRow[]> {
  const inDoubt = new Set<string>();
  for (const { type, data } of known) {
    if (type === "operation.started" && data.kind === "effect") inDoubt.add(data.operationId);
    if (type === "operation.ended" && data.status === "succeeded") inDoubt.delete(data.operationId);
  }
  for (const { type, data } of known) if (type === "effect.unknown") inDoubt.add(data.operationId);
  if (inDoubt.size === 0) return [];
  const ids = sql`${`{${[...inDoubt].join(",")}}`}::text::text[]`;
  const about = sql`data ->> 'operationId' = any(${ids})`;
  const found = await readTogether(executor, {
    unknown: eventRows(sql`where ${unknownAmong(runId, ids)}`),
    resolved: eventRows(milestonesBetween(runId, "effect.resolved", 0, PAST_LAST_EVENT, about)),
    late: eventRows(milestonesBetween(runId, "write.strayed", 0, PAST_LAST_EVENT, about)),
  });
  return Object.values(found).flat();
}
