import { sql } from "drizzle-orm";
import { queryRows } from "@/db/database";
import { unavailabilityOf, unavailabilityWords } from "@/db/errors";
import { HOLD_LOCK } from "@/db/hold-lock";
import { hasOnlyReserve } from "@/db/reserve";
import type { Services } from "@/lib/services/shared/context";

/**
 * The trial's small write can succeed on a disk that has no room for a hold. So after any write has failed for lack of
 * space, the server counts as not ready for this long.
 */
const DISK_FULL_MEMORY_MS = 10_000;

/**
 * Tries what placing a hold needs: a write that commits, and access to the `holds` table. It does not take the hold
 * lock, so that no Pause waits for it. It only looks for a transaction that has waited 10 s for that lock. PostgreSQL
 * takes the lock away from a frozen replica after 5 s, so such a wait means that something is stuck.
 *
 * It is one statement without parameters, so it keeps no lock across a round trip.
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

/** Why a Pause would not commit now, or null if it would. This has no time-out of its own. */
export async function whyNotReady({ db }: Services): Promise<string | null> {
  // The disk's reserve still has room for a hold, so a proxy must go on sending requests here. A trial would use that
  // room.
  if (hasOnlyReserve(db)) return null;
  // The embedded database checks its disk before each transaction, so its past failures need not be remembered.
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
