/**
 * Every hold has a stored report, which the History page lists and which outlasts the hold's runs. This job keeps those
 * reports up to date. Each pass does three things:
 *
 * 1. It brings forward the due time of the reports that new events concern.
 * 2. It builds a first report for holds that have none. Most passes look only at recent holds, and an occasional sweep
 *    looks at all of them.
 * 3. It builds again the reports that are due. Each build sets the next due time, or clears it when the report is
 *    final.
 *
 * Events only make a report due sooner. The due time covers events that committed out of order, or while no server ran.
 */
import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { events, holdMembers, holdReports, holds } from "@/db/schema";
import { MIN_INTERVAL_MS_PER_RUN } from "@/lib/domain/assurance/reviews/renewal";
import { findHold } from "@/lib/services/engine/queries/holds";
import { newestEventId } from "@/lib/services/engine/queries/latest-event";
import type { Services } from "@/lib/services/shared/context";
import { readMissingLeadUp, renewReport } from "./reports";

/**
 * A pass stops after this long, or as soon as a pause begins, so that a burst of holds cannot slow the pauses
 * themselves.
 */
const PASS_MS = 200;
const NEW_HOLDS_PER_PASS = 20;
const SWEEP_EVERY_MS = 300_000;

/**
 * Makes the reports that these events concern due sooner. A leak, a blocker, a failed resume or the settling of an
 * effect can come after the release and name no hold, so for those the run's latest holds are used.
 */
async function noticeEvents(executor: Executor, afterId: number, upToId: number): Promise<void> {
  const soonest = sql`drawn_at + runs * ${sql.raw(String(MIN_INTERVAL_MS_PER_RUN))} * interval '1 ms'`;
  await executor.execute(sql`
    with recent as (
      select hold_id, run_id from ${events} where id > ${afterId} and id <= ${upToId}
        and (hold_id is not null or type in ('write.strayed', 'run.blocked', 'resume.failed', 'effect.resolved'))
    ), concerned as (
      select hold_id from recent where hold_id is not null
      union
      select member.hold_id from (select distinct run_id from recent where hold_id is null) troubled cross join lateral (
        select hold_id from ${holdMembers} where run_id = troubled.run_id order by joined_at desc limit 3
      ) member
    )
    update ${holdReports} set due_at = ${soonest} where hold_id in (
      select hold_id from ${holdReports}
      where hold_id in (select hold_id from concerned) and (due_at is null or due_at > ${soonest})
      order by hold_id for no key update
    )`);
}

/**
 * Putting `due_at` off by a minute keeps other replicas from building the same report, and retries it if this one
 * fails.
 */
async function claimDue(executor: Executor): Promise<string | undefined> {
  const [claimed] = await queryRows<{ id: string }>(
    executor,
    sql`update ${holdReports} set due_at = now() + interval '1 minute' where hold_id = (
      select hold_id from ${holdReports} where due_at <= now()
      order by due_at limit 1 for no key update skip locked
    ) returning hold_id as id`,
  );
  return claimed?.id;
}

async function findUnreported(executor: Executor, ofAnyAge: boolean): Promise<string[]> {
  const found = await queryRows<{ id: string }>(
    executor,
    sql`select id from ${holds}
      where synced and ${ofAnyAge ? sql`true` : sql`created_at > now() - interval '10 minutes'`}
        and not exists (select from ${holdReports} where hold_id = ${holds.id})
      order by created_at desc limit ${NEW_HOLDS_PER_PASS}`,
  );
  return found.map(({ id }) => id).reverse();
}

async function renew(services: Services, holdId: string): Promise<void> {
  const { db, wake, log } = services;
  try {
    const leadUp = await readMissingLeadUp(services, await findHold(db.orm, holdId));
    const { changed } = await db.transaction(async (tx) => renewReport(tx, await findHold(tx, holdId), leadUp));
    if (changed) wake(["events"]);
  } catch (error) {
    log.error({ error, holdId }, "a hold's report could not be built");
  }
}

/** Makes the job's function. It remembers the last event that it has seen from one pass to the next. */
export function reportKeeper(passMs = PASS_MS): (services: Services) => Promise<void> {
  let seenId: number | undefined;
  let sweepAt = 0;
  return async (services) => {
    const { orm } = services.db;
    const newestId = await readJson(orm, newestEventId);
    if (seenId !== undefined && newestId > seenId) await noticeEvents(orm, seenId, newestId);
    seenId = newestId;

    const isSweep = performance.now() >= sweepAt;
    const unreported = await findUnreported(orm, isSweep);
    if (isSweep && unreported.length === 0) sweepAt = performance.now() + SWEEP_EVERY_MS;

    const endAt = performance.now() + passMs;
    do {
      const holdIds = [unreported.shift(), await claimDue(orm)].filter((holdId) => holdId !== undefined);
      if (holdIds.length === 0) return;
      for (const holdId of holdIds) await renew(services, holdId);
    } while (performance.now() < endAt && !services.traffic.areHoldsSyncing);
  };
}
