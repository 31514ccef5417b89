import { type SQL, sql } from "drizzle-orm";
import { databaseNow, epochMs, insertInto, jsonRows, readTogether, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alertMarks, holds, leases, operations, runs } from "@/db/schema";
import { nameRun } from "@/lib/domain/alerts/occurrences";
import type { Occurrence } from "@/lib/domain/alerts/records";
import { FORGOTTEN_AFTER_MS } from "@/lib/domain/engine/views/dashboard";
import { formatAge, formatTime } from "@/lib/domain/shared/format";
import { isAttached } from "@/lib/services/engine/queries/filters";
import type { Services } from "@/lib/services/shared/context";
import { gather } from "./gather";
import { type OverdueDrill, overdueDrills, toOccurrence } from "./overdue-drills";
import { withAlertsLocked } from "./store";

const CHUNK = 1000;

/**
 * A lease is renewed halfway through its lifetime, so if it reaches the last quarter then its renewal is failing. A
 * lease that is meant to be given back on a pause counts only while a worker has its run.
 */
export const lapsingLeases = sql`
  ${leases} join ${runs} on ${runs.id} = ${leases.runId}
  where ${leases.dueAt} is not null and ${leases.expiresAt} - ${leases.ttlMs} / 4 * interval '1 ms' < now()
    and ${runs.finishedAt} is null and not ${runs.isDrill}
    and (${leases.onPause} = 'renew' or ${runs.workerId} is not null)`;

export const forgottenHolds = sql`
  ${holds} where released_at is null and ends_at is null and runs_per_second is null
    and created_at < now() - ${FORGOTTEN_AFTER_MS}::float8 * interval '1 ms'`;

/**
 * Attached runs' requests that are held until somebody settles the unknown effect that they repeat. A worker's run would
 * be blocked, but an attached run stays `running`, since its other tools go on.
 */
export const waitingRepeats = sql`
  ${operations} repeat, lateral (select from ${runs} where id = repeat.run_id and ${isAttached} offset 0) run
  where repeat.status = 'held' and repeat.repeat_of is not null`;

/** The rows of `query` whose `key` has no mark yet, which means that they have not been added to an alert. */
function unmarked<Row>(query: SQL): SQL<(Row & { key: string })[]> {
  return jsonRows(sql`
    select * from (${query}) candidate
    where not exists (select from ${alertMarks} where ${alertMarks.key} = candidate.key) limit ${CHUNK}`);
}

async function findOccurrences(executor: Executor): Promise<{ now: number; found: (Occurrence & { key: string })[] }> {
  const { now, lapsing, forgotten, overdue, repeats } = await readTogether(executor, {
    now: databaseNow,
    lapsing: unmarked<{ name: string; agent: string; runId: string; expiresAt: number }>(sql`
      select concat('lease:', ${leases.id}, ':', ${epochMs(leases.expiresAt)}) as key,
        ${leases.name}, ${leases.agent}, ${leases.runId} as "runId", ${epochMs(leases.expiresAt)} as "expiresAt"
      from ${lapsingLeases}`),
    // The key includes the number of days since the hold became forgotten, so the alert repeats once a day.
    forgotten: unmarked<{ holdId: string; agent: string | null; at: number }>(sql`
      select concat('forgotten:', id, ':', ${epochMs(sql`now() - created_at - ${FORGOTTEN_AFTER_MS}::float8 * interval '1 ms'`)} / 86400000) as key,
        id as "holdId", scope ->> 'agent' as agent, ${epochMs(holds.createdAt)} as at
      from ${forgottenHolds}`),
    overdue: unmarked<OverdueDrill>(overdueDrills),
    // A model may ask again and again, so there is one alert for each unknown effect.
    repeats: unmarked<{ name: string; agent: string; runId: string }>(sql`
      select distinct concat('repeat:', repeat_of) as key, label as name, agent, run_id as "runId" from ${waitingRepeats}`),
  });
  const found = [
    ...lapsing.map(({ key, name, agent, runId, expiresAt }) => {
      const message = `${nameRun({ runId, agent })} holds the lease "${name}", which has not been renewed and lapses on ${formatTime(expiresAt)}. Check that a worker of ${agent} is connected and can renew it.`;
      return { key, kind: "lease_lapsing" as const, message, agent, runId, holdId: null };
    }),
    ...forgotten.map(({ key, holdId, agent, at }) => {
      const message = `This hold has stood for ${formatAge(now - at)}, and has no end time. Release it, or give it one.`;
      return { key, kind: "hold_forgotten" as const, message, agent, runId: null, holdId };
    }),
    ...overdue.map((drill) => toOccurrence(drill, now)),
    ...repeats.map(({ key, name, agent, runId }) => {
      const message = `${nameRun({ runId, agent, attached: true })} asks for "${name}" again, and nobody knows whether the first attempt happened. The gate holds that request until somebody looks in the other system, and says whether it did.`;
      return { key, kind: "repeat_waiting" as const, message, agent, runId, holdId: null };
    }),
  ];
  return { now, found };
}

/**
 * Finds what has gone wrong with no event to say so: lapsing leases, forgotten holds, overdue drills and waiting
 * repeats.
 */
export async function watchClock(services: Services): Promise<void> {
  if ((await findOccurrences(services.db.orm)).found.length === 0) return;
  await withAlertsLocked(services, async (tx) => {
    const { now, found } = await findOccurrences(tx);
    await gather(tx, found);
    const marks = found.map(({ key }) => ({ key, markedAt: now }));
    await writeTogether(tx, [insertInto(alertMarks, marks)]);
  });
}
