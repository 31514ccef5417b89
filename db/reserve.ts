import type { Database } from "./database";

/** Room for the log's next segment of 16 MiB, and for a little more. */
const LAST_BYTES = 20 * 1024 * 1024;

/**
 * The embedded database stops writing before its disk is wholly full. The transactions of this handle may use the
 * space that is left. It is for small writes that must not wait: a hold, and the alert about the disk.
 */
export function onReserve(db: Database): Database {
  return {
    ...db,
    transaction(work, config) {
      const disk = db.readDisk();
      const needsReserve = disk?.state === "full" && disk.freeBytes >= LAST_BYTES;
      return db.transaction(work, needsReserve ? { ...config, accessMode: "read write" } : config);
    },
  };
}
