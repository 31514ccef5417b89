import { type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { queryRows } from "@/db/database";
import {
  agents,
  alertDeliveries,
  alertMarks,
  alerts,
  events,
  holdMembers,
  holdReports,
  holds,
  kills,
  laterAlerts,
  outages,
  reviews,
  ruleTrips,
  verdictChanges,
  workers,
} from "@/db/schema";
import { MAX_VERDICT_CHANGES } from "@/lib/domain/assurance/trust/history";
import { holdsUnderReview } from "@/lib/services/assurance/reviews/under-review";
import { BATCH_ROWS, type Batch, daysAgo, deleteSome } from "./batches";

const HOLDS_PER_BATCH = 100;
const MARK_DAYS = 30;
const OUTAGE_DAYS = 7;

function expire(table: PgTable, where: SQL): Batch {
  return (tx) => deleteSome(tx, table, where);
}

/** A hold is kept for as long as any run that it covered, and for ever if it has a review or belongs to a drill. */
function expireHolds(cutOff: SQL): Batch {
  return async (tx) => {
    const gone = await queryRows(
      tx,
      sql`with gone as (
          delete from ${holds} where id = any(array(
            select id from ${holds} old
            where created_at < ${cutOff} and released_at < ${cutOff} and synced and source <> 'drill'
              and not exists (select from ${holdMembers} where hold_id = old.id)
              and not exists (select from ${reviews} where hold_id = old.id)
              and id not in ${holdsUnderReview}
            limit ${HOLDS_PER_BATCH} for update skip locked))
          returning id
        ), reports as (delete from ${holdReports} where hold_id in (select id from gone))
        select id from gone`,
    );
    return gone.length === HOLDS_PER_BATCH;
  };
}

/** Deletes each agent's changes of verdict before the one that `oldestKept` selects from them. */
function expireVerdicts(oldestKept: SQL): Batch {
  return expire(
    verdictChanges,
    sql`ctid = any(array(
      select old.ctid from ${agents} known, lateral (
        select ctid from ${verdictChanges} where agent = known.name and at < (
          select at from ${verdictChanges} where agent = known.name ${oldestKept} limit 1) offset 0) old
      limit ${BATCH_ROWS}))`,
  );
}

export function expireHistory(days: number): Batch[] {
  const cutOff = daysAgo(days);
  const isOfNoHold = sql`not exists (select from ${holds} where ${holds.id} = ${events.holdId})`;
  return [
    expireHolds(cutOff),
    expire(events, sql`run_id is null and at < ${cutOff} and ${isOfNoHold}`),
    // A trip stays for as long as its hold, which shows the trip's evidence.
    expire(
      ruleTrips,
      sql`created_at < ${cutOff} and not pending and not exists (select from ${holds} where ${holds.id} = ${ruleTrips.holdId})`,
    ),
    expire(kills, sql`created_at < ${cutOff}`),
    expire(workers, sql`status <> 'connected' and last_seen_at < ${cutOff}`),
    expire(alerts, sql`created_at < ${cutOff} and raised_at is not null`),
    expire(laterAlerts, sql`created_at < ${cutOff} and raised_at is not null`),
    expire(alertDeliveries, sql`created_at < ${cutOff} and due_at is null`),
    // The last change before the cut-off stays, because it says what the verdict was from then on.
    expireVerdicts(sql`and at < ${cutOff} order by at desc`),
  ];
}

export const expireSurplusVerdicts: Batch = expireVerdicts(sql`order by at desc offset ${MAX_VERDICT_CHANGES - 1}`);

/** Marks are internal bookkeeping that no page shows, so their lifetime has no setting. */
export const expireMarks: Batch = expire(alertMarks, sql`marked_at < ${daysAgo(MARK_DAYS)}`);

/** Drills and the trust tally copy what they need from the outages, so these can be deleted early. */
export const expireOutages: Batch = expire(outages, sql`recovered_at < ${daysAgo(OUTAGE_DAYS)}`);
