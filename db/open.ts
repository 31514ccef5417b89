import type { Database } from "./database";
import type { EmbeddedOptions } from "./embedded/open";
import { migrate } from "./migrate";
import type { PostgresOptions } from "./postgres";

export type DatabaseOptions = EmbeddedOptions | PostgresOptions;

/** Opens the database and brings its schema up to date. Only the driver in use is loaded. */
export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const db =
    "url" in options
      ? await (await import("./postgres")).openPostgres(options)
      : await (await import("./embedded/open")).openEmbedded(options);
  try {
    await migrate(db);
    return db;
  } catch (error) {
    await db.close();
    throw error;
  }
}
