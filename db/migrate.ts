import { join } from "node:path";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { packageRoot } from "@/lib/package-root";
import { StartError } from "@/lib/start-error";
import { type Database, queryRows } from "./database";
import { installTriggers } from "./triggers";

export const migrationsFolder = join(packageRoot, "db", "migrations");

/** Drizzle's own migrator takes no lock, so replicas that start together would each run every migration. */
export async function migrate(db: Database): Promise<void> {
  const migrations = readMigrationFiles({ migrationsFolder });
  await db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended('pausepoint.migrate', 0))`);
    await tx.execute(sql`
      create table if not exists pausepoint_migrations (
        id bigint primary key,
        applied_at timestamptz not null default now()
      )`);
    const rows = await queryRows<{ id: string }>(tx, sql`select id::text from pausepoint_migrations`);
    const applied = rows.map(({ id }) => Number(id));
    if (applied.some((id) => !migrations.some(({ folderMillis }) => folderMillis === id))) {
      throw new StartError(
        "This database was migrated by a later version of Pausepoint, or by another branch. Run that version, or use an empty database or data folder.",
      );
    }
    const pending = migrations.filter(({ folderMillis }) => !applied.includes(folderMillis));
    for (const migration of pending) {
      for (const statement of migration.sql) await tx.execute(sql.raw(statement));
      await tx.execute(sql`insert into pausepoint_migrations (id) values (${migration.folderMillis})`);
    }
    if (pending.length > 0) await installTriggers(tx);
  });
}
