/**
 * Retention deletes old data, in this order:
 *
 * 1. Finished runs older than `runsDays`, with all their rows in other tables (`runs.ts`).
 * 2. The old history of unfinished runs, if trimming is on (`move-boundaries.ts`, then `clear-trimmed.ts`).
 * 3. History older than `historyDays`: released holds, rules' trips, kills, workers that have gone, alerts, deliveries
 *    and past verdicts (`history.ts`).
 * 4. The alerts' marks and the outages, which have fixed lifetimes, and past verdicts beyond the most that are kept.
 *
 * It never deletes from the audit trail or the trust record, nor a run that someone may still have to act on.
 *
 * It must not slow a pause down. So it never takes the hold lock, works in short transactions, and after each one waits
 * for as long as that took, up to a second. While a hold syncs it waits for the whole second. If another replica is in the
 * middle of a batch, it leaves the work to that one.
 */
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Services } from "@/lib/services/shared/context";
import type { Batches } from "./batches";
import { clearTrimmedRuns } from "./clear-trimmed";
import { expireHistory, expireMarks, expireOutages, expireSurplusVerdicts } from "./history";
import { moveBoundaries } from "./move-boundaries";
import { clearExpiredRuns, expireRuns } from "./runs";
import type { Retention } from "./settings";

const LONGEST_REST_MS = 1000;

/** There is one for each project. That of `default` is the one that version 0.1.0 takes. */
const tryRetentionLock = sql<boolean>`pg_try_advisory_xact_lock(hashtextextended(concat('pausepoint.retention', nullif(current_schema(), 'public')), 0))`;

/** A batch has run to its end before the next is asked for, so the next may depend on what it found. */
function* batchesOf(retention: Retention): Batches {
  const { runsDays, historyDays } = retention;
  if (runsDays !== null) yield expireRuns(runsDays);
  yield* moveBoundaries(retention);
  yield* clearTrimmedRuns();
  yield clearExpiredRuns;
  if (historyDays !== null) yield* expireHistory(historyDays);
  yield* [expireMarks, expireOutages, expireSurplusVerdicts];
}

export async function applyRetention({ db, traffic, retention }: Services, stop?: AbortSignal): Promise<void> {
  for (const batch of batchesOf(retention)) {
    for (let hasMore: boolean | null = true; hasMore; ) {
      if (stop?.aborted) return;
      const began = performance.now();
      hasMore = await db.transaction(async (tx) => ((await readJson(tx, tryRetentionLock)) ? batch(tx) : null));
      if (hasMore === null) return;
      await setTimeout(
        traffic.areHoldsSyncing ? LONGEST_REST_MS : Math.min(performance.now() - began, LONGEST_REST_MS),
      );
    }
  }
}
