/** What `backup` and `restore` do. It is a file of its own so that only those two commands load the database's code. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { dump } from "@/db/backup/dump";
import { writeBackupFile } from "@/db/backup/file";
import { checkBackup } from "@/db/backup/load";
import type { Database } from "@/db/database";
import { type DatabaseOptions, openUnmigrated } from "@/db/drivers/open";
import { driverError, errorCode } from "@/db/errors";
import { restoreBackup } from "@/lib/services/upkeep/restore";
import { StartError } from "@/lib/start-error";
import { readSettings } from "@/server/shared/settings";
import { offlineServices } from "./offline-services";

/**
 * Reports a failed query by the driver's message alone. Drizzle's error would print the parameters, which are payloads.
 */
async function withDatabase<Result>(
  options: DatabaseOptions,
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  const db = await openUnmigrated(options);
  try {
    return await work(db);
  } catch (error) {
    const cause = driverError(error);
    if (cause === error || !(cause instanceof Error)) throw error;
    throw new StartError(`The database failed (${errorCode(error)}): ${cause.message}. Nothing was written.`);
  } finally {
    await db.close();
  }
}

/** This does not migrate, so that a new version of Pausepoint can back up an old database before upgrading it. */
export async function backUp(file: string): Promise<void> {
  const { database } = readSettings(process.env);
  if (database.dataDir !== undefined && !existsSync(join(database.dataDir, "postgres"))) {
    throw new StartError(`There is no database in ${database.dataDir}. Set PAUSEPOINT_DATA_DIR or DATABASE_URL.`);
  }
  const rows = await withDatabase(database, (db) => dump(db, (batches) => writeBackupFile(file, batches)));
  console.log(`Wrote ${rows} rows to ${file}. It holds states, results and secrets, unencrypted.`);
}

export async function checkOnly(file: string): Promise<void> {
  console.log(`${file} is a complete backup, taken at ${(await checkBackup(file)).createdAt}.`);
}

export async function restore(file: string): Promise<void> {
  const settings = readSettings(process.env);
  const header = await checkBackup(file);
  const { blocked, skippedTables } = await withDatabase(settings.database, (db) =>
    restoreBackup(offlineServices(db, settings), file, header),
  );
  console.log(`Restored the backup taken at ${header.createdAt}.`);
  if (skippedTables.length > 0)
    console.log(`These tables are not Pausepoint's, so they were left out: ${skippedTables.join(", ")}.`);
  if (blocked === 0) return;
  console.log(
    `Unfinished runs, now blocked: ${blocked}. They may repeat any effect that they performed after the backup was taken. To let them go on, start the server and accept that risk in the dashboard or with POST /api/v1/runs/accept-restore.`,
  );
}
