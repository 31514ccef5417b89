import type { Database } from "./database";
import type { EmbeddedOptions } from "./embedded/open";
import { type MigrateOptions, migrate } from "./migrate";
import type { PostgresOptions } from "./postgres";

export type DatabaseOptions = EmbeddedOptions | PostgresOptions;

/** Only the driver in use is loaded. */
export async function openUnmigrated(options: DatabaseOptions): Promise<Database> {
  return "url" in options
    ? (await import("./postgres")).openPostgres(options)
    : (await import("./embedded/open")).openEmbedded(options);
}

/** Opens the database and brings its schema up to date. */
export async function openDatabase(options: DatabaseOptions & MigrateOptions): Promise<Database> {
  const db = await openUnmigrated(options);
  try {
    await migrate(db, options);
    return db;
  } catch (error) {
    await db.close();
    throw error;
  }
}
