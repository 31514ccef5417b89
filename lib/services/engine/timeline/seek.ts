/**
 * Finds places in one run's events without reading the events before them.
 *
 * Each query asks for an order that only the intended index has. That is why one column is not compared with a plain
 * `=`: the planner would drop it from the order, and could then walk another index through events that do not match.
 */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, type JsonSql, rowsOf } from "@/db/bulk";
import type { Database, Executor } from "@/db/database";
import { events } from "@/db/schema";
import { isMilestone, type MilestoneType } from "@/db/schema/engine/events";

/**
 * Every query of this file must be made in a transaction that has called this. The planner seldom knows that one run is
 * far longer than the rest, and would then read all of its events and sort them, to find one.
 */
export async function preferIndexOrder(tx: Executor): Promise<void> {
  await tx.execute(sql`set local enable_sort = off`);
}

export function inIndexOrder<Result>(db: Database, read: (executor: Executor) => Promise<Result>): Promise<Result> {
  return db.transaction(async (tx) => {
    await preferIndexOrder(tx);
    return read(tx);
  });
}

/** An event's id, or a query that gives one. */
export type Place = number | SQL;

export const PAST_LAST_EVENT = Number.MAX_SAFE_INTEGER;

/** A window with more events than this is answered with a summary. */
const MOST_EVENTS_IN_WINDOW = 2000;

export const endsStep = sql`type = 'checkpoint.saved' and data ->> 'cause' = 'step'`;

/** The clauses that select a run's events from one id to another, both included, in the order of its index. */
export function between(
  runId: string | SQL,
  from: Place,
  to: Place,
  where: SQL = sql`true`,
  order: "asc" | "desc" = "asc",
): SQL {
  return sql`
    where run_id = any(array[${runId}::uuid]) and id between ${from}::bigint and ${to}::bigint and (${where})
    order by run_id ${sql.raw(order)}, id ${sql.raw(order)}`;
}

/** Like `between`, for one of the types that have their own index. Its cost does not depend on the other events. */
export function milestonesBetween(
  runId: string,
  type: MilestoneType,
  from: Place,
  to: Place,
  where: SQL = sql`true`,
  order: "asc" | "desc" = "asc",
): SQL {
  return sql`
    where ${isMilestone} and run_id = ${runId} and type between ${type} and ${type}
      and id between ${from}::bigint and ${to}::bigint and (${where})
    order by type ${sql.raw(order)}, id ${sql.raw(order)}`;
}

/** The id of the first event that the clauses select. */
export const idOf = (clauses: SQL): JsonSql<number | null> => sql`(select id from ${events} ${clauses} limit 1)`;

export const firstFrom = (runId: string, from: Place, where?: SQL) =>
  idOf(between(runId, from, PAST_LAST_EVENT, where));

export const lastUpTo = (runId: string | SQL, to: Place, where?: SQL) => idOf(between(runId, 0, to, where, "desc"));

export const timeOf = (eventId: Place): JsonSql<number | null> =>
  sql`(select ${epochMs(events.at)} from ${events} where id = ${eventId}::bigint)`;

/** The id of the event that follows the first `count` which the clauses select. No later one is read. */
export const idAfter = (count: number, clauses: SQL) => idOf(sql`${clauses} offset ${count}::int`);

/** Whether there are too many events between two ids to send their activities. */
export function areTooMany(runId: string, from: Place, to: Place): JsonSql<boolean> {
  return sql`(${idAfter(MOST_EVENTS_IN_WINDOW, between(runId, from, to))} is not null)`;
}

/**
 * An id that divides the run's events into those before a time and the rest. No index has the events' times, but
 * within a run they rise with the ids, so this is a binary search.
 */
export function placeOfTime(runId: string, timestamp: SQL): JsonSql<number> {
  return sql`(
    with recursive search(low, high) as (
      select ${firstFrom(runId, 0)}, ${lastUpTo(runId, PAST_LAST_EVENT)} + 1
      union all
      select case when probe.at < ${timestamp} then probe.id + 1 else low end,
        case when probe.at < ${timestamp} then high else (low + high) / 2 end
      from search left join lateral (
        select id, at from ${events} ${between(runId, sql`((low + high) / 2)`, PAST_LAST_EVENT)} limit 1) probe on true
      where low < high)
    select coalesce(max(low), 0) from search)`;
}

export const eventRows = (clauses: SQL) => rowsOf(events, clauses);

/**
 * The event that meets `where`, for one that is known to be at or soon after a time. If the database's clock was set
 * back, the binary search can pass it, and it is then looked for from the start. A null time gives null.
 */
export function firstAround(runId: string, timestamp: SQL, where: SQL): JsonSql<number | null> {
  return sql`(
    with moment as materialized (select ${timestamp} as time)
    select coalesce(${firstFrom(runId, placeOfTime(runId, sql`moment.time`), where)}, ${firstFrom(runId, 0, where)})
    from moment where time is not null)`;
}
