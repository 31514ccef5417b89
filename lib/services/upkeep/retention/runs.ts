/**
 * A run goes in two steps. Its row goes at once with its whole family's, so that nothing can retry, rewind or join it.
 * Then its other rows, which may be millions, go in batches. So no run that exists ever lacks a checkpoint.
 */
import { sql } from "drizzle-orm";
import { uuidArray } from "@/db/bulk";
import { queryRows } from "@/db/database";
import {
  checkpoints,
  events,
  expiredRuns,
  failedResumes,
  holdMembers,
  holds,
  leases,
  messages,
  operations,
  pauses,
  payloadOpenings,
  payloads,
  runs,
  strayWrites,
} from "@/db/schema";
import { holdsUnderReview } from "@/lib/services/assurance/reviews/under-review";
import { unknownEffect } from "@/lib/services/engine/queries/doubt";
import { BATCH_ROWS, type Batch, daysAgo, deleteSome } from "./batches";

const FAMILIES = 100;
/** One can be 16 MiB. */
const PAYLOADS = 200;

/** The tables whose rows belong to a run, and go with it. */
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
];

export function expireRuns(days: number): Batch {
  // Families that must stay are passed over, not read again by every batch.
  let beyond = sql`true`;
  return async (tx) => {
    // A retry or a rewind locks the run's ancestors, so the root's lock keeps the whole family finished.
    const roots = await queryRows<{ id: string; at: string }>(
      tx,
      sql`select id, finished_at::text as at from ${runs}
        where finished_at < ${daysAgo(days)} and parent_id is null and ${beyond}
        order by finished_at, id limit ${FAMILIES} for update skip locked`,
    );
    const last = roots.at(-1);
    if (!last) return false;
    const rootIds = uuidArray(roots.map(({ id }) => id));
    await tx.execute(sql`
      with family as (
        select id, id as root_id, finished_at from ${runs} where id = any(${rootIds})
        union all
        select id, root_id, finished_at from ${runs}, unnest(ancestor_ids) root_id
        where parent_id is not null and ancestor_ids && ${rootIds} and root_id = any(${rootIds})
      ), kept as (
        select root_id from family where finished_at is null or finished_at >= ${daysAgo(days)}
        union
        select root_id from family join ${holdMembers} on run_id = family.id
        where hold_id in ${holdsUnderReview} or hold_id in (select id from ${holds} where released_at is null)
        union
        select root_id from family join ${failedResumes} on run_id = family.id where resolved_at is null
        union
        select root_id from family join ${operations} on run_id = family.id where ${unknownEffect}
      ), gone as (
        delete from ${runs}
        where id = any(array(select id from family where root_id not in (select root_id from kept))) returning id
      )
      insert into ${expiredRuns} select id from gone`);
    beyond = sql`(finished_at, id) > (${last.at}::text::timestamptz, ${last.id}::uuid)`;
    return roots.length === FAMILIES;
  };
}

export const clearExpiredRuns: Batch = async (tx) => {
  const expired = await tx.select().from(expiredRuns).orderBy(expiredRuns.id).limit(FAMILIES);
  if (expired.length === 0) return false;
  const ids = uuidArray(expired.map(({ id }) => id));
  let hasMore = false;
  for (const table of runParts) {
    if (await deleteSome(tx, table, sql`run_id = any(${ids})`, table === payloads ? PAYLOADS : BATCH_ROWS))
      hasMore = true;
  }
  if (!hasMore) await tx.delete(expiredRuns).where(sql`id = any(${ids})`);
  return true;
};
