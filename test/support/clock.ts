import { sql } from "drizzle-orm";
import type { Database } from "@/db/database";
import type { TestDatabase } from "./database";

/**
 * Replaces PostgreSQL's clock functions, in this one database, with ones that add an offset. The product needs no
 * switch for it. Creating a schema makes every open connection parse its prepared statements again, so a server that is
 * already running follows too. Column defaults name a function by its id, so they are set again.
 *
 * PostgreSQL stamps its own views of activity and locks with the real time, so a query of those gets the real time.
 */
const installClock = `
  create schema test_clock;
  create table test_clock.ahead as select 0::float8 as seconds;
  foreach name in array array['now', 'statement_timestamp', 'clock_timestamp'] loop
    execute format('alter function pg_catalog.%I() rename to %I', name, 'real_' || name);
    execute format(
      $create$
        create function pg_catalog.%I() returns timestamptz language sql %s as $body$
          select %I() + case when current_query() ~ 'pg_stat_activity|pg_locks' then 0 else seconds end * interval '1 s'
          from test_clock.ahead
        $body$
      $create$,
      name, case name when 'clock_timestamp' then 'volatile' else 'stable' end, 'real_' || name);
  end loop;
  for column_ in select * from information_schema.columns where column_default = 'real_now()' loop
    execute format('alter table %I alter %I set default now()', column_.table_name, column_.column_name);
  end loop;`;

/**
 * Moves a database's clock forward for good, by an interval such as "90 minutes" or "31 days". It goes on ticking from
 * there. Connected workers count as having sent their heartbeats meanwhile. The clocks of Node.js processes do not move.
 */
export async function advanceClock(database: Database | TestDatabase, interval: string): Promise<void> {
  const statement = `
    do $do$
    declare
      name text;
      column_ record;
      step float8 := extract(epoch from interval '${interval}');
    begin
      if to_regnamespace('test_clock') is null then ${installClock} end if;
      update test_clock.ahead set seconds = seconds + step;
      update workers set last_seen_at = last_seen_at + step * interval '1 s' where status = 'connected';
    end $do$`;
  await ("orm" in database ? database.orm.execute(sql.raw(statement)) : database.sql(statement));
}
