import { sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";

export interface StoredTable {
  name: string;
  columns: { name: string; type: string }[];
  references: string[];
}

export const migrationsTable = "pausepoint_migrations";

/**
 * The tables, each after those that its foreign keys refer to. They are read from PostgreSQL's catalog, so that a new
 * table is backed up without any change here.
 */
export async function readTables(tx: Executor): Promise<StoredTable[]> {
  const tables = await readJson(
    tx,
    jsonRows<StoredTable>(sql`
      select relname as name,
        (select json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) order by attnum)
          from pg_attribute where attrelid = own.oid and attnum > 0 and not attisdropped and attgenerated = '') as columns,
        array(select other.relname from pg_constraint join pg_class other on other.oid = confrelid
          where conrelid = own.oid) as "references"
      from pg_class own
      where relnamespace = current_schema()::regnamespace and relkind = 'r'
        and not exists (select from pg_depend where objid = own.oid and deptype = 'e')
      order by relname`),
  );
  const seen = new Set<StoredTable>();
  function withParents(table: StoredTable): StoredTable[] {
    if (seen.has(table)) return [];
    seen.add(table);
    return [...tables.filter(({ name }) => table.references.includes(name)).flatMap(withParents), table];
  }
  return tables.flatMap(withParents);
}

/**
 * Turns off the time-outs, so that a slow disk cannot end the transaction, and fixes the text form of values, so that a
 * backup does not depend on the database's own settings.
 */
export async function prepareToCopy(tx: Executor): Promise<void> {
  const settings = {
    idle_in_transaction_session_timeout: "0",
    statement_timeout: "0",
    timezone: "UTC",
    datestyle: "ISO, YMD",
    extra_float_digits: "3",
    bytea_output: "hex",
  };
  for (const [name, value] of Object.entries(settings)) await tx.execute(sql.raw(`set local ${name} = '${value}'`));
}

export const BATCH_ROWS = 2000;
export const BATCH_BYTES = 4 * 1024 * 1024;
