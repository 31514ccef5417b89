/**
 * Trimming gives an unfinished run a _boundary_: a checkpoint at the start of a step, before which the run can no longer
 * go back. This file moves the boundaries, and `clear-trimmed.ts` then deletes what lies before them.
 *
 * A checkpoint can be the boundary only if no later rewind went back past it. Then the run's present state, and every
 * later checkpoint, descends from it. So the run never again takes an earlier step, and nothing from an earlier step is
 * replayed, repeated or returned to the inbox.
 */

import { type SQL, sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import {
  alertCursor,
  checkpoints,
  drills,
  events,
  failedResumes,
  holdMembers,
  pauses,
  reviewChecks,
  runs,
  runTrims,
  trustCursor,
} from "@/db/schema";
import { holdsUnderReview } from "@/lib/services/assurance/reviews/under-review";
import { eventOfCheckpoint } from "@/lib/services/engine/timeline/activity";
import { idOf, milestonesBetween, PAST_LAST_EVENT } from "@/lib/services/engine/timeline/seek";
import { boundaryLock, firstKeptCheckpoint } from "@/lib/services/engine/trims/boundary";
import { countedUpToId } from "@/lib/services/engine/usage/cursor";
import { type Batches, hoursAgo, inOneBatch } from "./batches";
import { holdsThatKeepRuns } from "./runs";
import { type Retention, readTrimming } from "./settings";

/** However old they are, a run keeps this many, so that it has somewhere to go back to if its state is bad. */
const CHECKPOINTS_ALWAYS_KEPT = 10;

/**
 * A boundary moves again only after this share of the time that history is kept. Otherwise every pass would trim a few
 * rows from every long run.
 */
const SHARE_BETWEEN_MOVES = 0.1;

const RUNS_PER_BATCH = 500;

const newestAllowed = sql`run.checkpoint_count - ${CHECKPOINTS_ALWAYS_KEPT - 1}::int`;

/** A blocked run is left alone. It does not grow, and its repair may need any of its checkpoints. */
const mayBeTrimmed = sql`run.finished_at is null and run.status <> 'blocked'`;

/** The next unfinished runs by id, and whether each is due to be trimmed. */
function nextRuns(afterId: string | undefined, hours: number) {
  const oldestToGo = sql`coalesce(trim.checkpoint, 1)`;
  return jsonRows<{ id: string; isDue: boolean }>(sql`
    select run.id, ${mayBeTrimmed} and ${newestAllowed} > ${oldestToGo}
      and (trim.moved_at is null or trim.moved_at < ${hoursAgo(hours * SHARE_BETWEEN_MOVES)})
      and (select created_at from ${checkpoints} where run_id = run.id and number = ${oldestToGo} + 1) < ${hoursAgo(hours)} as "isDue"
    from (
      select * from ${runs} where finished_at is null and ${afterId ? sql`id > ${afterId}` : sql`true`}
      order by id limit ${RUNS_PER_BATCH}) run
      left join lateral (select * from ${runTrims} where run_id = run.id offset 0) trim on true
    order by run.id`);
}

/** The minute allows for events that committed in another order than their times. */
const oldestUnreadEvent = sql`(
  select at - interval '1 minute' from ${events}
  where id > least(coalesce((select event_id from ${trustCursor}), 0), coalesce((select event_id from ${alertCursor}), 0),
    ${countedUpToId})
  order by id limit 1)`;

/** Drills that are running, and those that check a fix for an open review and have yet to be judged. */
const drillsThatKeepRuns = sql`
  select created_at, run_ids from ${drills} where status = 'running'
  union all
  select created_at, run_ids from ${reviewChecks} join ${drills} on id = drill_id
  where findings is null and hold_id in ${holdsUnderReview}`;

/** The time from which on the run must keep everything. */
function horizonOf(runId: string, hours: number): SQL {
  const pauseBegan = sql`(select requested_at from ${pauses} where id = pause_id)`;
  return sql`least(
    ${hoursAgo(hours)},
    ${oldestUnreadEvent},
    (select min(least(joined_at, ${pauseBegan})) from ${holdMembers} where run_id = ${runId} and hold_id in ${holdsThatKeepRuns}),
    (select min(least(created_at, ${pauseBegan})) from ${failedResumes} where run_id = ${runId} and resolved_at is null),
    (select min(created_at) from (${drillsThatKeepRuns}) drill where ${runId} = any(run_ids)))`;
}

/**
 * The newest checkpoint that is old enough and begins a step, if it is past the present boundary. Checkpoints are
 * numbered without gaps in the order of their times, so this is a binary search.
 */
async function findBoundary(tx: Executor, runId: string, hours: number): Promise<number | undefined> {
  const [found] = await queryRows<{ number: number }>(
    tx,
    sql`
      with recursive horizon as materialized (select ${horizonOf(runId, hours)} as time),
      search(low, high) as (
        select ${firstKeptCheckpoint(runId)}, ${newestAllowed} from ${runs} run where id = ${runId} and ${mayBeTrimmed}
        union all
        select case when is_old then middle else low end, case when is_old then high else middle - 1 end
        from search, lateral (select low + (high - low + 1) / 2 as middle) halfway, lateral (
          select created_at < (select time from horizon) as is_old
          from ${checkpoints} where run_id = ${runId} and number = middle offset 0) probe
        where low < high)
      select number from ${checkpoints}
      where run_id = ${runId} and cause = 'step'
        and number > ${firstKeptCheckpoint(runId)} and number <= (select max(low) from search)
      order by number desc limit 1`,
  );
  return found?.number;
}

async function moveBoundary(tx: Executor, runId: string, retention: Retention): Promise<void> {
  // The setting is read again for each run, so that an admin who turns trimming off need not wait for the pass to end.
  const { trimsAfterHours } = await readTrimming(tx, retention);
  if (trimsAfterHours === null) return;
  // The statements that follow see every rewind that had the lock earlier, and a later rewind sees the new boundary.
  if (!(await readJson(tx, sql<boolean>`pg_try_advisory_xact_lock(${boundaryLock(runId)})`))) return;
  const number = await findBoundary(tx, runId, trimsAfterHours);
  const eventId = number === undefined ? null : await readJson(tx, eventOfCheckpoint(runId, number));
  if (eventId === null) return;
  const wentPast = sql`(data -> 'checkpoint')::int < ${number}`;
  await tx.execute(sql`
    insert into ${runTrims} (run_id, checkpoint, step, event_id, saved_at, moved_at, cleared)
    select run_id, number, step, ${eventId}::bigint, created_at, now(), false from ${checkpoints}
    where run_id = ${runId} and number = ${number}
      and ${idOf(milestonesBetween(runId, "run.rewound", eventId, PAST_LAST_EVENT, wentPast))} is null
    on conflict (run_id) do update set checkpoint = excluded.checkpoint, step = excluded.step,
      event_id = excluded.event_id, saved_at = excluded.saved_at, moved_at = excluded.moved_at, cleared = false`);
}

export function* moveBoundaries(retention: Retention): Batches {
  const { trimsAfterHours } = yield* inOneBatch((tx) => readTrimming(tx, retention));
  if (trimsAfterHours === null) return;
  for (let afterId: string | undefined; ; ) {
    const page = yield* inOneBatch((tx) => readJson(tx, nextRuns(afterId, trimsAfterHours)));
    for (const { id, isDue } of page) if (isDue) yield* inOneBatch((tx) => moveBoundary(tx, id, retention));
    if (page.length < RUNS_PER_BATCH) return;
    afterId = page.at(-1)?.id;
  }
}
