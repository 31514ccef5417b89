import { runSql } from "@/test/support/postgres";

/**
 * From outside, a stop that a worker vouched for looks like any other. So a trigger counts them, to show that a run has
 * tested vouches at all. The checker does not use the count.
 */
export async function startCountingVouches(url: string): Promise<() => Promise<number>> {
  await runSql(
    url,
    `do $do$ begin
      create table chaos_vouches (runs int);
      create function chaos_count_vouches() returns trigger language plpgsql as
        $$ begin insert into chaos_vouches values (cardinality(new.run_ids)); return null; end $$;
      create trigger chaos_count_vouches after insert on vouched_runs for each row execute function chaos_count_vouches();
    end $do$`,
  );
  return async () =>
    (await runSql<{ runs: number }>(url, "select sum(runs)::int as runs from chaos_vouches"))[0]?.runs ?? 0;
}
