/**
 * Deletes the rows that lie before a run's boundary. No rewind can reach them any more, so this needs no lock on the run.
 * Each stage may be cut short and done again, and the order matters where a comment says so.
 */
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { readJson, readTogether, timestampOf, uuidArray } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import {
  checkpoints,
  events,
  holdMembers,
  leases,
  messages,
  operations,
  pauses,
  payloads,
  type RunTrim,
  runs,
  runTrims,
  strayWrites,
  streamParts,
} from "@/db/schema";
import { checkpointNumberIn, payloadNames } from "@/lib/domain/engine/model/payload-names";
import { openOperationStatuses } from "@/lib/domain/engine/model/records";
import { unknownEffect } from "@/lib/services/engine/queries/doubt";
import { listOf } from "@/lib/services/engine/queries/filters";
import { between, idAfter, idOf, milestonesBetween, PAST_LAST_EVENT } from "@/lib/services/engine/timeline/seek";
import { type Batches, deleteSome, fittingOneBatch, inOneBatch } from "./batches";
import { trimChildren } from "./trim-children";

const ROWS_PER_BATCH = 250;
const EVENTS_PER_BATCH = 1000;
const LINKS_PER_BATCH = 1000;

/** Some rows of one run, each of which owns payloads. */
interface Owners {
  table: PgTable;
  where: SQL;
  /** The column that is in the names of a row's payloads, and the functions of `payloadNames` that make those names. */
  key: SQL;
  names: ((key: string) => string)[];
  /** A number that follows `run_id` in an index. Each batch goes on from where the last one ended in it. */
  place?: SQL;
}

function* deleteWithPayloads(runId: string, { table, where, key, names, place = sql`0::int` }: Owners): Batches {
  const namesOfRow = sql`array[${sql.join(
    names.map((nameOf) => sql`format(${nameOf("%s")}::text, ${key})`),
    sql`, `,
  )}]`;
  // `offset 0` keeps each look-up on the primary key. The planner might otherwise read all the run's payloads for each.
  const ownedPayloads = sql`unnest(names) wanted, lateral (
    select ctid as address, pg_column_size(content) as bytes from ${payloads}
    where run_id = ${runId} and name = wanted offset 0) payload`;
  for (let from: number | null = 0; from !== null; ) {
    const found: SQL = sql`
      select next.*, (select coalesce(sum(bytes), 0) from ${ownedPayloads}) as bytes
      from (
        select ctid as address, ${place} as place, ${namesOfRow} as names from ${table}
        where run_id = ${runId} and ${place} >= ${from} and ${where} order by ${place} limit ${ROWS_PER_BATCH}) next`;
    // The condition is repeated, because a row that has changed since it was found may now have to stay.
    const [deleted] = yield* inOneBatch((tx) =>
      queryRows<{ last: number | null }>(
        tx,
        sql`
          with gone as (
            delete from ${table} where ctid = any(array(select address from (${fittingOneBatch(found)}) fitting)) and (${where}) is true
            returning ${place} as place, ${namesOfRow} as names
          ), owned as (
            delete from ${payloads} where ctid = any(array(select address from gone, ${ownedPayloads})))
          select max(place) as last from gone`,
      ),
    );
    from = deleted?.last ?? null;
  }
}

/**
 * A hold's members go first. Its stored report is then known to be better than any that could be built again, and is
 * not replaced.
 *
 * The last pause before the boundary stays. It may not have ended by then, and it is the run's `pause` until the next.
 */
function* clearPauses({ runId, savedAt }: RunTrim): Batches {
  const before = timestampOf(savedAt);
  yield (tx) => deleteSome(tx, holdMembers, sql`run_id = ${runId} and joined_at < ${before}`);
  const lastBegan = sql`(select max(requested_at) from ${pauses} where run_id = ${runId} and requested_at < ${before})`;
  yield (tx) => deleteSome(tx, pauses, sql`run_id = ${runId} and requested_at < ${lastBegan}`);
}

/** The boundary's state may be a delta. This gives the number of the checkpoint whose whole state its chain starts from. */
function* findStartOfChain({ runId, checkpoint }: RunTrim): Batches<number | undefined> {
  for (let name = payloadNames.state(checkpoint); ; ) {
    const [link] = yield* inOneBatch((tx) =>
      queryRows<{ name: string; base: string | null; depth: number }>(
        tx,
        sql`
          with recursive chain as (
            select name, base, 0 as depth from ${payloads} where run_id = ${runId} and name = ${name}
            union all
            select found.*, depth + 1
            from chain, lateral (select name, base from ${payloads} where run_id = ${runId} and name = chain.base offset 0) found
            where depth < ${LINKS_PER_BATCH})
          select * from chain order by depth desc limit 1`,
      ),
    );
    if (link?.base === null) return checkpointNumberIn(link.name);
    // The chain is broken, so the earlier states may be all that the run has left.
    if (link?.depth !== LINKS_PER_BATCH) return undefined;
    name = link.name;
  }
}

function* clearCheckpoints(trim: RunTrim): Batches {
  const start = yield* findStartOfChain(trim);
  if (start === undefined) return;
  yield* deleteWithPayloads(trim.runId, {
    table: checkpoints,
    where: sql`number < ${start}`,
    key: sql`number`,
    names: [payloadNames.state],
    place: sql`number`,
  });
}

/**
 * Operations go by their step and not by their age. One that a rewind set aside can be older than the boundary and
 * belong to a later step, and the next rewind must count it among the effects that would repeat.
 */
function clearOperations({ runId, step, eventId }: RunTrim): Batches {
  const isUnsettled = sql`status in ${listOf(openOperationStatuses)} or ${unknownEffect}`;
  const mayBeRepeated = sql`status = 'failed' and fingerprint is not null`;
  const mayReportLate = sql`open_epochs <> '{}'`;
  const hasStrayed = sql`id in (select operation_id from ${strayWrites} where run_id = ${runId} and operation_id is not null)`;
  const wasSettledSince = sql`id in (select (data ->> 'operationId')::uuid from ${events}
    ${milestonesBetween(runId, "effect.resolved", eventId, PAST_LAST_EVENT)})`;
  // The next trim finds the children that are left through their spawns.
  const hasChildLeft = sql`kind = 'spawn' and (select true from ${runs} where id = child_id) is not null`;
  const reasonsToStay = [isUnsettled, mayBeRepeated, mayReportLate, hasStrayed, wasSettledSince, hasChildLeft];
  return deleteWithPayloads(runId, {
    table: operations,
    where: sql`step < ${step} and not (${sql.join(reasonsToStay, sql` or `)})`,
    key: sql`id`,
    names: [payloadNames.outcome, payloadNames.details, payloadNames.foundResult],
    place: sql`step`,
  });
}

/** A condition on a row of `events` called `old`, which is before the boundary. */
function isStillNeeded({ runId, eventId, savedAt }: RunTrim): SQL {
  // The timeline learns from this which worker had the run at the boundary.
  const lastAssignment = idOf(milestonesBetween(runId, "run.assigned", 0, eventId, undefined, "desc"));
  const ofSameLease = sql`data ->> 'leaseId' = old.data ->> 'leaseId'`;
  const nextChange = idOf(milestonesBetween(runId, "lease.changed", sql`(old.id + 1)`, eventId, ofSameLease));
  // A rewind learns from these which leases the run had at the boundary.
  const isLastChangeOfLease = sql`(select ${nextChange} is null from ${leases} where id = old.data ->> 'leaseId')`;
  return sql`case
    when old.type in ('run.started', 'write.strayed') then true
    when old.type = 'run.assigned' then old.id = ${lastAssignment}
    when old.type = 'lease.changed' then ${isLastChangeOfLease}
    when old.type like 'pause.%' then (
      select coalesce(stopped_at >= ${timestampOf(savedAt)}, true) from ${pauses} where id = (old.data ->> 'pauseId')::uuid)
    else (select true from ${operations} where id = (old.data ->> 'operationId')::uuid)
  end is true`;
}

/**
 * Messages and leases have no index by age, so each is found through the event that ended it, before that event goes.
 * Its row has the last word, because a rewind may have given it back to the run since.
 */
function* clearEndedIn({ runId, step, savedAt }: RunTrim, from: number, to: number): Batches {
  const before = timestampOf(savedAt);
  const named = (field: string, where: SQL) =>
    sql<string[]>`array(select data ->> ${field}::text from ${events} ${between(runId, from, to, where)})`;
  const messageIds = named("messageId", sql`type in ('message.received', 'message.skipped')`);
  const leaseIds = named("leaseId", sql`type = 'lease.changed' and data ->> 'status' = 'released'`);
  const found = yield* inOneBatch((tx) => readTogether(tx, { messageIds, leaseIds }));
  if (found.messageIds.length > 0)
    yield* deleteWithPayloads(runId, {
      table: messages,
      where: sql`id = any(${uuidArray(found.messageIds)}) and (received_step < ${step} or skipped_at < ${before})`,
      key: sql`id`,
      names: [payloadNames.message],
    });
  if (found.leaseIds.length > 0)
    yield* deleteWithPayloads(runId, {
      table: leases,
      where: sql`id in ${found.leaseIds} and status = 'released'
        and expires_at < ${before}`,
      key: sql`id`,
      names: [payloadNames.leaseArgs, payloadNames.leaseValue],
    });
}

/** Events go last, because those of a pause, an operation or a lease may stay for as long as its row does. */
function* clearEvents(trim: RunTrim): Batches {
  const { runId, eventId } = trim;
  for (let from = 0; from < eventId; ) {
    const next = yield* inOneBatch((tx) => readJson(tx, idAfter(EVENTS_PER_BATCH, between(runId, from, eventId))));
    const to = (next ?? eventId) - 1;
    yield* clearEndedIn(trim, from, to);
    yield* inOneBatch((tx) =>
      tx.execute(sql`
        delete from ${events} where id = any(array(
          select id from ${events} old ${between(runId, from, to, sql`not (${isStillNeeded(trim)})`)}))`),
    );
    from = to + 1;
  }
}

async function nextToClear(tx: Executor): Promise<RunTrim | undefined> {
  return (await tx.select().from(runTrims).where(sql`not cleared`).orderBy(runTrims.runId).limit(1))[0];
}

/** This goes on even if trimming has been turned off, since what lies before a boundary can no longer be used. */
export function* clearTrimmedRuns(): Batches {
  for (;;) {
    const trim = yield* inOneBatch(nextToClear);
    if (!trim) return;
    yield* clearPauses(trim);
    yield* trimChildren(trim);
    yield* clearCheckpoints(trim);
    yield* clearOperations(trim);
    // A `resumed` stays, because its `paused` may have a later step after a rewind, or be with a reader already.
    yield (tx) =>
      deleteSome(tx, streamParts, sql`run_id = ${trim.runId} and step < ${trim.step} and type <> 'resumed'`);
    yield* clearEvents(trim);
    // Another replica may have moved the boundary again meanwhile.
    const isSameBoundary = and(eq(runTrims.runId, trim.runId), eq(runTrims.checkpoint, trim.checkpoint));
    yield* inOneBatch((tx) => tx.update(runTrims).set({ cleared: true }).where(isSameBoundary));
  }
}
