/**
 * Retention deletes old data, in this order:
 *
 * 1. Finished runs older than `runsDays`, with all their rows in other tables (`runs.ts`).
 * 2. History older than `historyDays`: released holds, kills, workers that have gone, alerts, deliveries and past
 *    verdicts (`history.ts`).
 * 3. The alerts' marks and the outages, which have fixed lifetimes, and past verdicts beyond the most that are kept.
 *
 * It never deletes from the audit trail or the trust record, nor a run that someone may still have to act on.
 *
 * It must not slow a pause down. So it never takes the hold lock, works in short transactions, and after each one waits
 * for as long as that took, up to a second. If another replica is in the middle of a batch, it leaves the work to that
 * one.
 */
import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Services } from "@/lib/services/shared/context";
import { expireHistory, expireMarks, expireOutages, expireSurplusVerdicts } from "./history";
import { clearExpiredRuns, expireRuns } from "./runs";

/** How many days to keep each kind of data. Null keeps it for ever. */
export interface Retention {
  runsDays: number | null;
  historyDays: number | null;
}

const tryRetentionLock = sql<boolean>`pg_try_advisory_xact_lock(hashtextextended('pausepoint.retention', 0))`;

export async function applyRetention({ db }: Services, retention: Retention, stop?: AbortSignal): Promise<void> {
  const { runsDays, historyDays } = retention;
  const batches = [
    ...(runsDays === null ? [] : [expireRuns(runsDays)]),
    clearExpiredRuns,
    ...(historyDays === null ? [] : expireHistory(historyDays)),
    expireMarks,
    expireOutages,
    expireSurplusVerdicts,
  ];
  for (const batch of batches) {
    for (let hasMore: boolean | null = true; hasMore; ) {
      if (stop?.aborted) return;
      const began = performance.now();
      hasMore = await db.transaction(async (tx) => ((await readJson(tx, tryRetentionLock)) ? batch(tx) : null));
      if (hasMore === null) return;
      await setTimeout(Math.min(performance.now() - began, 1000));
    }
  }
}
