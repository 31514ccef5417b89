import { setTimeout } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { readJson } from "@/db/bulk";
import type { Services } from "@/lib/services/shared/context";
import { expireHistory, expireMarks, expireOutages } from "./history";
import { clearExpiredRuns, expireRuns } from "./runs";

/** Null keeps for ever. */
export interface Retention {
  runsDays: number | null;
  historyDays: number | null;
}

const takeTurn = sql<boolean>`pg_try_advisory_xact_lock(hashtextextended('pausepoint.retention', 0))`;

/** It never takes the gate, and rests after each batch for as long as that took. One replica at a time is enough. */
export async function applyRetention({ db }: Services, retention: Retention, stop?: AbortSignal): Promise<void> {
  const { runsDays, historyDays } = retention;
  const batches = [
    ...(runsDays === null ? [] : [expireRuns(runsDays)]),
    clearExpiredRuns,
    ...(historyDays === null ? [] : expireHistory(historyDays)),
    expireMarks,
    expireOutages,
  ];
  for (const batch of batches) {
    for (let hasMore: boolean | null = true; hasMore; ) {
      if (stop?.aborted) return;
      const began = performance.now();
      hasMore = await db.transaction(async (tx) => ((await readJson(tx, takeTurn)) ? batch(tx) : null));
      if (hasMore === null) return;
      await setTimeout(Math.min(performance.now() - began, 1000));
    }
  }
}
