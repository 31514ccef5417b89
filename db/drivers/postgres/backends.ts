import type { Sql } from "postgres";

// A backend is the PostgreSQL process that serves one connection. These queries find a pool's backends by its
// application name. They run on a new connection, because the pool's own may be silent.

/** A backend that has been unable to send its answer for this long has lost its client. */
const LONGEST_SEND_MS = 30_000;

/**
 * How many of the pool's backends have been at work on one statement for at least `sinceMs`. Waiting for a lock or for
 * the disk counts as work. Undefined if PostgreSQL cannot say, because `track_activities` is off or a pooler does not
 * pass on the application name.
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
 * Ends any backend that has an advisory lock which this pool is waiting for, and that has itself waited `stuckMs` for
 * its client to send the rest of a statement. That client is a replica which is frozen or cut off. PostgreSQL will not
 * end the backend itself, since its time-out for idle transactions covers only the time between statements.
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
 * Ends the backends of pools that have been dropped. PostgreSQL has not heard that their connections are closed, so
 * they still have their locks. A backend whose commit is waiting for a standby is left alone, because ending it would
 * make that commit visible before the standby has it.
 */
export async function endBackends(client: Sql, names: string[], isDirect: boolean): Promise<void> {
  // Behind a pooler, a backend that is in no transaction belongs to the pooler, even if it still has our name.
  await client`
    select pg_terminate_backend(pid) from pg_stat_activity
    where application_name in ${client(names)} and wait_event is distinct from 'SyncRep'
      and (${isDirect} or xact_start is not null)`;
}
