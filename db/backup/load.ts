import { type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { applyMigrations, lockMigrations, readMigrations } from "@/db/migrate";
import { installTriggers } from "@/db/triggers";
import { StartError } from "@/lib/start-error";
import { BATCH_BYTES, BATCH_ROWS, migrationsTable, prepareToCopy, readTables, type StoredTable } from "./catalog";
import { type Header, readBackupFile } from "./file";

/** Reads the whole file, and throws unless this version can restore it. No database is touched. */
export async function checkBackup(path: string): Promise<Header> {
  let header: Header | undefined;
  for await (const entry of readBackupFile(path))
    if (typeof entry !== "string" && "header" in entry) ({ header } = entry);
  const known = readMigrations().map(({ folderMillis }) => folderMillis);
  if (!header?.migrations.every((id) => known.includes(id))) {
    throw new StartError(`${path} is from a later version of Pausepoint, or another branch. Restore it with that one.`);
  }
  return header;
}

/** Names and types come from the catalog. The file gives only values, and the order of its columns. */
function inserterOf(table: StoredTable, names: string[]): (rows: string[]) => SQL {
  const columns = names.map((name) => {
    const column = table.columns.find((known) => known.name === name);
    if (!column) throw new StartError(`The backup has a column ${table.name}.${name} that no migration makes.`);
    return column;
  });
  const list = sql.join(
    columns.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );
  const values = sql.raw(columns.map(({ type }, index) => `(given ->> ${index})::${type}`).join(", "));
  return (rows) => sql`
    insert into ${sql.identifier(table.name)} (${list}) overriding system value
    select ${values} from jsonb_array_elements(${`[${rows.join(",")}]`}::text::jsonb) given`;
}

async function copyRows(tx: Executor, path: string, tables: StoredTable[]): Promise<string[]> {
  const skipped: string[] = [];
  let insert: ((rows: string[]) => SQL) | undefined;
  let [rows, bytes]: [string[], number] = [[], 0];
  async function flush(): Promise<void> {
    if (insert && rows.length > 0) await tx.execute(insert(rows));
    [rows, bytes] = [[], 0];
  }
  for await (const entry of readBackupFile(path)) {
    if (typeof entry === "string") {
      rows.push(entry);
      bytes += entry.length;
      if (rows.length >= BATCH_ROWS || bytes >= BATCH_BYTES) await flush();
      continue;
    }
    await flush();
    if ("table" in entry) {
      const table = tables.find(({ name }) => name === entry.table);
      insert = table && inserterOf(table, entry.columns);
      if (!table) skipped.push(entry.table);
    } else if ("sequence" in entry) {
      await tx.execute(sql`select setval(to_regclass(quote_ident(${entry.sequence})), ${entry.value}::text::bigint)`);
    }
  }
  await flush();
  return skipped;
}

/**
 * Builds the schema that the backup had, fills it, and migrates it as a start would. Gives the tables that it left
 * out because they are not Pausepoint's.
 */
export async function loadBackup(tx: Executor, path: string, header: Header): Promise<string[]> {
  await prepareToCopy(tx);
  await lockMigrations(tx);
  if ((await readTables(tx)).length > 0) {
    throw new StartError(
      "This database is not empty, and a restore never overwrites one. Point DATABASE_URL at a new database, or PAUSEPOINT_DATA_DIR at a new folder.",
    );
  }
  const migrations = readMigrations();
  await applyMigrations(
    tx,
    migrations.filter(({ folderMillis }) => header.migrations.includes(folderMillis)),
  );
  const tables = (await readTables(tx)).filter(({ name }) => name !== migrationsTable);
  // Rows that a migration seeds are in the backup too.
  for (const { name } of tables) await tx.execute(sql`delete from ${sql.identifier(name)}`);
  const skipped = await copyRows(tx, path, tables);
  await applyMigrations(tx, migrations);
  await installTriggers(tx);
  for (const { name } of tables) await tx.execute(sql`analyze ${sql.identifier(name)}`);
  return skipped;
}
