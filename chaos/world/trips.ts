import { runSql } from "@/test/support/postgres";

const MOST_POLLS = 1000;

/**
 * Resolves when a trip has been recorded and has no hold yet, or else after some seconds. That moment is too short to be
 * seen from outside. Only a fault's timing depends on this, and no check does.
 */
export async function waitForPendingTrip(url: string): Promise<void> {
  await runSql(
    url,
    `do $$ begin
      for poll in 1..${MOST_POLLS} loop
        exit when exists (select from rule_trips where pending);
        perform pg_sleep(0.003);
      end loop;
    end $$`,
  );
}
