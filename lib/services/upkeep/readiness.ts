import { sql } from "drizzle-orm";
import { queryRows } from "@/db/database";
import { unavailabilityOf, unavailabilityWords } from "@/db/errors";
import { hasOnlyReserve } from "@/db/reserve";
import { HOLD_LOCK } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";

/** A small write can succeed on a disk that has no room for a hold, so one that failed is remembered for this long. */
const DISK_FULL_MEMORY_MS = 10_000;

/**
 * A commit that needs what a hold needs, except the gate, which it only looks at: no Pause waits for this. It is one
 * statement without parameters, so it holds no lock across a round trip. A frozen replica loses the gate after 5 s, so
 * a wait of twice that is no ordinary one.
 */
const trialCommit = sql.raw(`
  with checked as (
    insert into readiness (checked_at) values (now()) on conflict (id) do update set checked_at = now()
  ), writable as (update holds set synced = synced where false)
  select exists (
    select from pg_locks
    where locktype = 'advisory' and classid = 0 and objid = ${HOLD_LOCK} and not granted
      and database = (select oid from pg_database where datname = current_database())
      and waitstart < now() - interval '10 s'
  ) as "isHoldLockStuck"`);

/** Why a Pause would not commit now, or null if it would. It takes as long as the database does. */
export async function whyNotReady({ db }: Services): Promise<string | null> {
  // A proxy must go on sending a Pause here, and a trial would use up the space that is kept for it.
  if (hasOnlyReserve(db)) return null;
  // The embedded database looks at its disk before each transaction, and needs no memory.
  if (db.kind === "postgres" && db.unavailability.since(performance.now() - DISK_FULL_MEMORY_MS, "disk_full")) {
    return unavailabilityWords.disk_full;
  }
  try {
    const [found] = await queryRows<{ isHoldLockStuck: boolean }>(db.orm, trialCommit);
    return found?.isHoldLockStuck ? "A transaction has held the lock that a Pause needs for over 10 s." : null;
  } catch (error) {
    return unavailabilityWords[unavailabilityOf(error) ?? "unreachable"];
  }
}
