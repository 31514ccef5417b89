/**
 * The disk reserve, which keeps Pause working when the embedded database's disk fills up.
 *
 * PostgreSQL crashes if its write-ahead log has no room to grow. So the embedded driver looks at the free space before
 * each transaction, and once less than the reserve (64 MiB) is left it calls the disk full and makes transactions
 * read-only by default. Ordinary writes then fail with a clear error.
 *
 * A few small writes must still go through: a hold, and the alert that says that the disk is full. They use the handle
 * from `onReserve`, which asks for a read-write transaction for as long as the log can safely grow.
 */
import type { Database, Executor } from "./database";

/** Room for the write-ahead log's next segment of 16 MiB, and a little more. Below this, nothing at all may write. */
const LEAST_FREE_BYTES = 20 * 1024 * 1024;

/** Whether the disk counts as full but still has room for a hold. */
export function hasOnlyReserve(db: Database): boolean {
  const disk = db.readDisk();
  return disk?.state === "full" && disk.freeBytes >= LEAST_FREE_BYTES;
}

/** Runs one statement that may write into the reserve. Only then does it need a transaction around it. */
export function writeOnReserve<Result>(db: Database, write: (executor: Executor) => Promise<Result>): Promise<Result> {
  return hasOnlyReserve(db) ? onReserve(db).transaction(write) : write(db.orm);
}

/** A handle whose transactions may write into the reserve. Its `orm` may not, so every write needs a transaction. */
export function onReserve(db: Database): Database {
  return {
    ...db,
    transaction(work, config) {
      return db.transaction(work, hasOnlyReserve(db) ? { ...config, accessMode: "read write" } : config);
    },
  };
}
