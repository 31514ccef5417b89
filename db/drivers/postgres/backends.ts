import type { Sql } from "postgres";

// These run on a connection of their own, under the application name of the pool that they are about.

/** A backend that has been unable to send its answer for this long has lost its client. */
const LONGEST_SEND_MS = 30_000;

/**
 * How many of the pool's backends have been at work on one statement for `sinceMs`, waits for locks and disks included.
 * Undefined if PostgreSQL cannot say: it tracks no activity, or a pooler hides our name.
 */
export async function countBusyBackends(client: Sql, name: string, sinceMs: number): Promise<number | undefined> {
  const [found] = await client<{ canTell: boolean; busy: number }[]>`
    select current_setting('application_name') = ${name} and current_setting('track_activities')::bool as "canTell",
      count(*)::int as busy
    from pg_stat_activity
    where application_name = ${name} and pid <> pg_backend_pid() and state = 'active'
      and query_start < now() - ${sinceMs}::float8 * interval '1 ms'
      and case wait_event
        when 'ClientRead' then false
        when 'ClientWrite' then query_start > now() - ${LONGEST_SEND_MS}::float8 * interval '1 ms'
        else true end`;
  return found?.canTell ? found.busy : undefined;
}

/**
 * Ends the backends that keep the pool from an advisory lock while they wait for the rest of a statement. Their replica
 * is frozen or cut off, and PostgreSQL's time-out for idle transactions covers only the time between statements.
 */
export async function endStuckBlockers(client: Sql, name: string, stuckMs: number): Promise<void> {
  await client`
    select pg_terminate_backend(pid) from pg_stat_activity
    where usename = current_user and state = 'active' and wait_event = 'ClientRead'
      and query_start < now() - ${stuckMs}::float8 * interval '1 ms'
      and pid in (
        select unnest(pg_blocking_pids(pid)) from pg_stat_activity
        where application_name = ${name} and wait_event = 'advisory')`;
}

/**
 * PostgreSQL has not heard that a dropped pool's connections are closed, so their backends keep their locks. A commit
 * that waits for a standby is spared: ending it would make it visible before the standby has it.
 */
export async function endBackends(client: Sql, names: string[], isDirect: boolean): Promise<void> {
  // Behind a pooler, a backend that is in no transaction is the pooler's, whatever name it was last given.
  await client`
    select pg_terminate_backend(pid) from pg_stat_activity
    where application_name in ${client(names)} and wait_event is distinct from 'SyncRep'
      and (${isDirect} or xact_start is not null)`;
}
