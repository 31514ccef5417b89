/**
 * The trust tally adds the event log up into one row for each agent and day. Trust pages then need not read events, and
 * their figures outlast the runs and events that retention deletes.
 *
 * A cursor holds the id of the last event counted. Each pass takes a span of events after the cursor, and moves the
 * cursor in the transaction that adds them to the days' rows, so each event is counted once on any number of replicas.
 * A span stops before a gap in the ids that an open transaction may still fill, and before an overrun that may yet be
 * put down to an outage.
 */
import { inArray, sql } from "drizzle-orm";
import {
  epochMs,
  insertInto,
  jsonParameter,
  jsonRows,
  readJson,
  readTogether,
  rowsOf,
  uuidArray,
  writeTogether,
} from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, failedResumes, holds, pauses, runs, trustCursor, trustDays } from "@/db/schema";
import {
  cleanResumesOf,
  emptyTally,
  type TalliedEvent,
  talliedEvents,
  tallyEvent,
} from "@/lib/domain/assurance/trust/tally";
import { iso } from "@/lib/domain/shared/time";
import { EventGaps } from "@/lib/services/engine/events/gaps";
import { isAttached } from "@/lib/services/engine/queries/filters";
import { newestEventId } from "@/lib/services/engine/queries/latest-event";
import type { Services } from "@/lib/services/shared/context";
import { blameOverruns } from "./overruns";

/** The most events that one transaction counts. */
const SPAN_SIZE = 2000;
const SPANS_PER_PASS = 25;

const lastCountedId = sql<number>`coalesce((select event_id from ${trustCursor}), 0)`;

const gapsOf = new WeakMap<Executor, EventGaps>();

/**
 * The highest id, at most a span after `from`, below which no event can still appear. Only the events' ids are read.
 */
async function completeUpTo(executor: Executor, from: number): Promise<number> {
  const gaps = gapsOf.get(executor) ?? new EventGaps(executor);
  gapsOf.set(executor, gaps);
  const finalUpTo = await gaps.finalUpTo();
  const { newest, visible, upTo } = await readJson(
    executor,
    sql<{ newest: number; visible: number; upTo: number | null }>`(
      select json_build_object('newest', ${newestEventId}, 'visible', count(*), 'upTo', max(id))
      from (select id from ${events} where id > ${from} order by id limit ${SPAN_SIZE}) span)`,
  );
  if (upTo === null) return from;
  if (visible === upTo - from || upTo <= finalUpTo) return upTo;
  await gaps.watch(newest);
  return Math.max(from, finalUpTo);
}

function readSpan(tx: Executor, from: number, upTo: number): Promise<TalliedEvent[]> {
  return readJson(
    tx,
    jsonRows<TalliedEvent>(sql`
      select type, data, ${epochMs(events.at)} as at, run_id as "runId", run.agent, run.attached,
        run.is_drill or (type <> 'run.killed' and exists (select from ${holds} where id = hold_id and source = 'drill')) as "inDrill"
      from ${events}, lateral (select agent, is_drill, ${isAttached} as attached from ${runs} where id = run_id) run
      where ${events.id} > ${from} and ${events.id} <= ${upTo}
        and (${inArray(events.type, [...talliedEvents])} or type = 'run.failed')
      order by ${events.id}`),
  );
}

const sequelOf: Partial<Record<TalliedEvent["type"], string>> = {
  "resume.succeeded": "resumed",
  "run.killed": "killed",
  "run.failed": "failed",
};

/** Records on each failed resume what happened to its run next, in the column `sequel`. */
async function recordSequels(tx: Executor, span: TalliedEvent[]): Promise<void> {
  const sequels = span.flatMap(({ type, runId, at }) => (sequelOf[type] ? { runId, at, sequel: sequelOf[type] } : []));
  if (sequels.length === 0) return;
  await tx.execute(sql`
    update ${failedResumes} set sequel = next.sequel
    from json_to_recordset(${jsonParameter(sequels)}) as next ("runId" uuid, at bigint, sequel text)
    where run_id = next."runId" and ${failedResumes.sequel} is null and ${epochMs(failedResumes.createdAt)} <= next.at`);
}

const dayOf = (at: number): string => iso(at).slice(0, 10);

async function addToDays(tx: Executor, span: TalliedEvent[], excusedIds: Set<string>): Promise<void> {
  const pauseIdOf = ({ data }: TalliedEvent) => ("pauseId" in data ? data.pauseId : undefined);
  const agents = [...new Set(span.map(({ agent }) => agent))];
  const ofAgents = inArray(trustDays.agent, agents);
  const found = await readTogether(tx, {
    pauses: rowsOf(pauses, sql`where id = any(${uuidArray(span.flatMap((event) => pauseIdOf(event) ?? []))})`),
    days: rowsOf(
      trustDays,
      sql`where ${ofAgents} and ${inArray(trustDays.day, [...new Set(span.map(({ at }) => dayOf(at)))])}`,
    ),
    totals: jsonRows<{ agent: string; clean: number }>(
      sql`select agent, sum(clean_resumes) as clean from ${trustDays} where ${ofAgents} group by 1`,
    ),
  });
  const pausesById = new Map(found.pauses.map((pause) => [pause.id, pause]));
  const days = new Map(found.days.map((row) => [`${row.agent} ${row.day}`, row]));
  const clean = new Map(found.totals.map((total) => [total.agent, total.clean]));
  const failures: { runId: string; at: number; clean: number }[] = [];
  for (const event of span) {
    const { agent, runId, at } = event;
    const row = days.get(`${agent} ${dayOf(at)}`) ?? { agent, day: dayOf(at), cleanResumes: 0, tally: emptyTally() };
    days.set(`${agent} ${row.day}`, row);
    const pauseId = pauseIdOf(event) ?? "";
    tallyEvent(row.tally, { ...event, isOverrunExcused: excusedIds.has(pauseId) }, pausesById.get(pauseId));
    clean.set(agent, (clean.get(agent) ?? 0) + cleanResumesOf(row.tally) - row.cleanResumes);
    row.cleanResumes = cleanResumesOf(row.tally);
    if (event.type === "resume.failed") failures.push({ runId, at, clean: clean.get(agent) ?? 0 });
  }
  await writeTogether(tx, [
    insertInto(trustDays, [...days.values()], { replaceBy: [trustDays.agent, trustDays.day] }),
    sql`update ${failedResumes} set clean_resumes_before = failure.clean
      from json_to_recordset(${jsonParameter(failures)}) as failure ("runId" uuid, at bigint, clean bigint)
      where run_id = failure."runId" and ${epochMs(failedResumes.createdAt)} = failure.at`,
  ]);
}

/** Counts the next span of the log, exactly once on any number of replicas. Says whether more may be waiting. */
export async function tallyNextSpan({ db, wake }: Services): Promise<boolean> {
  const from = await readJson(db.orm, lastCountedId);
  const complete = await completeUpTo(db.orm, from);
  if (complete === from) return false;
  const { upTo, excusedIds } = await blameOverruns(db.orm, from, complete);
  if (upTo === from) return false;
  const hasCounted = await db.transaction(async (tx) => {
    const claimed = await tx
      .insert(trustCursor)
      .values({ eventId: upTo })
      .onConflictDoUpdate({
        target: trustCursor.id,
        set: { eventId: upTo },
        setWhere: sql`${trustCursor.eventId} = ${from}`,
      })
      .returning();
    const span = claimed.length > 0 ? await readSpan(tx, from, upTo) : [];
    if (span.length === 0) return false;
    await addToDays(tx, span, excusedIds);
    await recordSequels(tx, span);
    return true;
  });
  if (hasCounted) wake(["events"]);
  return upTo - from >= SPAN_SIZE;
}

export async function tallyEvents(services: Services): Promise<void> {
  for (let spans = 0; spans < SPANS_PER_PASS && (await tallyNextSpan(services)); spans++);
}
