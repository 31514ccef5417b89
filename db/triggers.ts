import { sql } from "drizzle-orm";
import type { Executor } from "./database";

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

const statements = [
  refuseChange,
  chainDraft,
  "drop trigger if exists append_only on audit_entries",
  `create trigger append_only before update or delete or truncate on audit_entries
   for each statement execute function refuse_change()`,
  // Retention deletes old events, so only editing is refused.
  "drop trigger if exists append_only on events",
  "create trigger append_only before update on events for each statement execute function refuse_change()",
  "drop trigger if exists chain on audit_drafts",
  `create constraint trigger chain after insert on audit_drafts deferrable initially deferred
   for each row execute function chain_audit_draft()`,
];

/** Drizzle's schema cannot express a trigger, so they are installed again whenever migrations have been applied. */
export async function installTriggers(tx: Executor): Promise<void> {
  for (const statement of statements) await tx.execute(sql.raw(statement));
}
