import type { Database } from "./database";

/** Room for the log's next segment of 16 MiB, and for a little more. */
const LAST_BYTES = 20 * 1024 * 1024;

/** The disk counts as full, and still has room for a hold. */
export function hasOnlyReserve(db: Database): boolean {
  const disk = db.readDisk();
  return disk?.state === "full" && disk.freeBytes >= LAST_BYTES;
}

/**
 * The embedded database stops writing before its disk is wholly full. The transactions of this handle may use the
 * space that is left. It is for small writes that must not wait: a hold, and the alert about the disk.
 */
export function onReserve(db: Database): Database {
  return {
    ...db,
    transaction(work, config) {
      return db.transaction(work, hasOnlyReserve(db) ? { ...config, accessMode: "read write" } : config);
    },
  };
}
