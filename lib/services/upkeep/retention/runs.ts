/**
 * Runs are deleted in two steps. `expireRuns` deletes the rows in `runs` of a whole family at once, which is a root run
 * and all its descendants, and lists their ids in `expired_runs`. From then on nothing can retry or rewind them.
 * `clearExpiredRuns` then deletes their rows in other tables, which may be millions, in batches. In this order, a run
 * that still exists never lacks its checkpoint.
 *
 * A family is kept while any of its runs is unfinished or too recent, is under a standing hold or one that is being
 * reviewed, has an unresolved failed resume, or has an unknown effect.
 */
import { type SQL, sql } from "drizzle-orm";
import { uuidArray } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import {
  checkpoints,
  events,
  expiredRuns,
  failedResumes,
  familyMeters,
  holdMembers,
  holds,
  leases,
  messages,
  operations,
  pauses,
  payloadOpenings,
  payloads,
  runMinutes,
  runs,
  runTools,
  runTrims,
  runWeights,
  strayWrites,
  streamParts,
} from "@/db/schema";
import { holdsUnderReview } from "@/lib/services/assurance/reviews/under-review";
import { unknownEffect } from "@/lib/services/engine/queries/doubt";
import { avoidTableScans, BATCH_ROWS, type Batch, daysAgo, deleteSome, fittingOneBatch } from "./batches";

const FAMILIES_PER_BATCH = 100;

/** A subquery of the holds that stand, or are under review. */
export const holdsThatKeepRuns = sql`(select id from ${holds} where released_at is null union ${holdsUnderReview})`;

/** The tables whose rows belong to a run, and are deleted with it. */
export const runParts = [
  payloads,
  checkpoints,
  operations,
  pauses,
  messages,
  leases,
  holdMembers,
  strayWrites,
  events,
  payloadOpenings,
  runTrims,
  streamParts,
  familyMeters,
  runMinutes,
  runTools,
  runWeights,
];

/**
 * Deletes each of these runs together with its descendants, unless one of them must be kept. The caller has locked the
 * runs that it names. `isTooRecent` is a condition on the `id` and `finished_at` of a row of `family`.
 */
export async function expireFamilies(tx: Executor, lockedIds: string[], isTooRecent: SQL): Promise<void> {
  const rootIds = uuidArray(lockedIds);
  await tx.execute(sql`
    with family as (
      select id, id as root_id, finished_at from ${runs} where id = any(${rootIds})
      union all
      select id, root_id, finished_at from ${runs}, unnest(ancestor_ids) root_id
      where parent_id is not null and ancestor_ids && ${rootIds} and root_id = any(${rootIds})
    ), kept as (
      select root_id from family where finished_at is null or ${isTooRecent}
      union
      select root_id from family join ${holdMembers} on run_id = family.id where hold_id in ${holdsThatKeepRuns}
      union
      select root_id from family join ${failedResumes} on run_id = family.id where resolved_at is null
      union
      select root_id from family join ${operations} on run_id = family.id where ${unknownEffect}
    ), gone as (
      delete from ${runs}
      where id = any(array(select id from family where root_id not in (select root_id from kept))) returning id
    )
    insert into ${expiredRuns} select id from gone`);
}

export function expireRuns(days: number): Batch {
  // Each batch begins where the last one ended, so that the families which must be kept are not read again and again.
  let afterLastRoot = sql`true`;
  return async (tx) => {
    // A retry or a rewind locks the run's ancestors. So while the root is locked here, no run of its family can
    // restart.
    const roots = await queryRows<{ id: string; at: string }>(
      tx,
      sql`select id, finished_at::text as at from ${runs}
        where finished_at < ${daysAgo(days)} and parent_id is null and ${afterLastRoot}
        order by finished_at, id limit ${FAMILIES_PER_BATCH} for update skip locked`,
    );
    const last = roots.at(-1);
    if (!last) return false;
    const rootIds = roots.map(({ id }) => id);
    await expireFamilies(tx, rootIds, sql`finished_at >= ${daysAgo(days)}`);
    afterLastRoot = sql`(finished_at, id) > (${last.at}::text::timestamptz, ${last.id}::uuid)`;
    return roots.length === FAMILIES_PER_BATCH;
  };
}

async function deleteSomePayloads(tx: Executor, where: SQL): Promise<boolean> {
  const some = sql`select ctid as place, pg_column_size(content) as bytes from ${payloads} where ${where} limit ${BATCH_ROWS}`;
  const deleted = await queryRows(
    tx,
    sql`delete from ${payloads} where ctid = any(array(select place from (${fittingOneBatch(some)}) fitting)) returning 1`,
  );
  return deleted.length > 0;
}

export const clearExpiredRuns: Batch = async (tx) => {
  const expired = await tx.select().from(expiredRuns).orderBy(expiredRuns.id).limit(FAMILIES_PER_BATCH);
  if (expired.length === 0) return false;
  const ids = uuidArray(expired.map(({ id }) => id));
  await avoidTableScans(tx);
  const where = sql`run_id = any(${ids})`;
  let hasMore = false;
  for (const table of runParts) {
    if (await (table === payloads ? deleteSomePayloads(tx, where) : deleteSome(tx, table, where))) hasMore = true;
  }
  if (!hasMore) await tx.delete(expiredRuns).where(sql`id = any(${ids})`);
  return true;
};
