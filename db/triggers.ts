import { sql } from "drizzle-orm";
import type { Executor } from "./database";
import { inEachProject } from "./project-schemas";

const refuseChange = `
  create or replace function refuse_change() returns trigger language plpgsql as $$
  begin
    raise exception '% is append-only', tg_table_name;
  end $$`;

/**
 * Appends a draft to the audit trail. Its trigger is deferred, so this runs inside COMMIT. The lock on `audit_head` is
 * therefore always the last one that a transaction takes, and cannot deadlock. Nor is it held across a round trip,
 * during which a slow or frozen replica would keep everyone waiting.
 *
 * `hashOf`, in `lib/services/access/audit/chain.ts`, must compute the same hash.
 */
const chainDraft = `
  create or replace function chain_audit_draft() returns trigger language plpgsql as $$
  declare
    head audit_head;
    chained_at timestamptz(3);
    entry_hash text;
  begin
    insert into audit_head (number, hash) values (1, repeat('0', 64))
    on conflict (id) do update set number = audit_head.number + 1
    returning * into head;
    chained_at := clock_timestamp();
    entry_hash := encode(sha256(convert_to(
      concat_ws(chr(10), head.hash, head.number, (extract(epoch from chained_at) * 1000)::bigint, new.record),
      'UTF8')), 'hex');
    insert into audit_entries (number, at, record, previous_hash, hash)
    values (head.number, chained_at, new.record::json, head.hash, entry_hash);
    update audit_head set hash = entry_hash where id;
    delete from audit_drafts where id = new.id;
    return null;
  end $$`;

/** A run's `standing` in `run_census`, or null if it has finished. */
function standingOf(run: string): string {
  return `(case when ${run}.status in ('paused', 'blocked') then ${run}.status when ${run}.finished_at is null then 'active' end)`;
}

/** It is a trigger so that it also counts what a replica of version 0.1.0 changes. */
const countRun = `
  create or replace function count_run() returns trigger language plpgsql as $$
  begin
    if tg_op <> 'INSERT' and old.finished_at is null then
      insert into run_census (agent, ancestor_agents, standing, attached, runs)
      values (old.agent, old.ancestor_agents, ${standingOf("old")}, old.session_key is not null, -1);
    end if;
    if tg_op <> 'DELETE' and new.finished_at is null then
      insert into run_census (agent, ancestor_agents, standing, attached, runs)
      values (new.agent, new.ancestor_agents, ${standingOf("new")}, new.session_key is not null, 1);
    end if;
    return null;
  end $$`;

/** Creating the triggers keeps other writers out of `runs` until the commit, so the count that follows is exact. */
const census = [
  countRun,
  "drop trigger if exists count_run on runs",
  "create trigger count_run after insert or delete on runs for each row execute function count_run()",
  "drop trigger if exists recount_run on runs",
  `create trigger recount_run after update of status on runs for each row
   when (${standingOf("old")} is distinct from ${standingOf("new")}) execute function count_run()`,
  "delete from run_census",
  `insert into run_census (agent, ancestor_agents, standing, attached, runs)
   select agent, ancestor_agents, ${standingOf("runs")}, session_key is not null, count(*)
   from runs where finished_at is null group by 1, 2, 3, 4`,
];

const ofProject = [
  ...census,
  // Retention deletes old events, so only editing is refused.
  "drop trigger if exists append_only on events",
  "create trigger append_only before update on events for each statement execute function refuse_change()",
];

const ofServer = [
  refuseChange,
  chainDraft,
  "drop trigger if exists append_only on audit_entries",
  `create trigger append_only before update or delete or truncate on audit_entries
   for each statement execute function refuse_change()`,
  "drop trigger if exists chain on audit_drafts",
  `create constraint trigger chain after insert on audit_drafts deferrable initially deferred
   for each row execute function chain_audit_draft()`,
];

/** Drizzle's schema cannot express a trigger, so they are installed again whenever migrations have been applied. */
export async function installTriggers(tx: Executor): Promise<void> {
  for (const statement of ofServer) await tx.execute(sql.raw(statement));
  await inEachProject(tx, () => installProjectTriggers(tx));
}

/** For the project that the transaction is in. */
export async function installProjectTriggers(tx: Executor): Promise<void> {
  for (const statement of ofProject) await tx.execute(sql.raw(statement));
}
