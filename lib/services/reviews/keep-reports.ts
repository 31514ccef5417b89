import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import { type Executor, queryRows } from "@/db/database";
import { events, holdMembers, holdReports, holds } from "@/db/schema";
import { REST_MS_PER_RUN } from "@/lib/domain/review/upkeep";
import type { Services } from "@/lib/services/context";
import { newestEventId } from "@/lib/services/events/pulse";
import { findHold } from "@/lib/services/holds/find";
import { renewReport } from "./reports";

const HOLDS_A_PASS = 20;
const SWEEP_EVERY_MS = 300_000;

/** Brings forward the reports that these events bear on. Some troubles come after the release, and name no hold. */
async function noticeEvents(executor: Executor, afterId: number, upToId: number): Promise<void> {
  const soonest = sql`drawn_at + runs * ${sql.raw(String(REST_MS_PER_RUN))} * interval '1 ms'`;
  await executor.execute(sql`
    with news as (
      select hold_id, run_id from ${events} where id > ${afterId} and id <= ${upToId}
        and (hold_id is not null or type in ('write.strayed', 'run.blocked', 'resume.failed'))
    ), concerned as (
      select hold_id from news where hold_id is not null
      union
      select member.hold_id from (select distinct run_id from news where hold_id is null) troubled cross join lateral (
        select hold_id from ${holdMembers} where run_id = troubled.run_id order by joined_at desc limit 3
      ) member
    )
    update ${holdReports} set due_at = ${soonest} where hold_id in (
      select hold_id from ${holdReports}
      where hold_id in (select hold_id from concerned) and (due_at is null or due_at > ${soonest})
      order by hold_id for no key update
    )`);
}

/** Moving `due_at` on keeps other replicas from drawing the same reports, and retries any that this one fails on. */
async function claimDue(executor: Executor): Promise<string[]> {
  const claimed = await queryRows<{ id: string }>(
    executor,
    sql`update ${holdReports} set due_at = now() + interval '1 minute' where hold_id in (
      select hold_id from ${holdReports} where due_at <= now()
      order by due_at limit ${HOLDS_A_PASS} for no key update skip locked
    ) returning hold_id as id`,
  );
  return claimed.map(({ id }) => id);
}

async function findUnreported(executor: Executor, ofAnyAge: boolean): Promise<string[]> {
  const found = await queryRows<{ id: string }>(
    executor,
    sql`select id from ${holds}
      where synced and ${ofAnyAge ? sql`true` : sql`created_at > now() - interval '10 minutes'`}
        and not exists (select from ${holdReports} where hold_id = ${holds.id})
      order by created_at desc limit ${HOLDS_A_PASS}`,
  );
  return found.map(({ id }) => id).reverse();
}

async function renew({ db, wake, log }: Services, holdId: string): Promise<void> {
  try {
    const { changed } = await db.transaction(async (tx) => renewReport(tx, await findHold(tx, holdId)));
    if (changed) wake(["events"]);
  } catch (error) {
    log.error({ error, holdId }, "a hold's report could not be drawn");
  }
}

/**
 * Gives a job that keeps each hold's stored report up to date. Events only hasten a report: each also has a time at
 * which it is due, which covers events that were committed out of order or while no server ran.
 */
export function reportKeeper(): (services: Services) => Promise<void> {
  let seenId: number | undefined;
  let sweepAt = 0;
  return async (services) => {
    const { orm } = services.db;
    const newestId = await readJson(orm, newestEventId);
    if (seenId !== undefined && newestId > seenId) await noticeEvents(orm, seenId, newestId);
    seenId = newestId;

    const isSweep = performance.now() >= sweepAt;
    const unreported = await findUnreported(orm, isSweep);
    if (isSweep && unreported.length < HOLDS_A_PASS) sweepAt = performance.now() + SWEEP_EVERY_MS;
    for (const holdId of [...(await claimDue(orm)), ...unreported]) await renew(services, holdId);
  };
}
