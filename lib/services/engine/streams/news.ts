import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { pauses, runs } from "@/db/schema";
import { EMPTY_STREAM, type StreamRecord } from "@/lib/domain/engine/model/streams";
import { hasNews, tellPresent } from "@/lib/domain/engine/run/stream-news";
import { interruptibleStatuses } from "@/lib/domain/engine/views/run";
import { listOf, unindexed, withIds } from "@/lib/services/engine/queries/filters";
import { readSummaries } from "@/lib/services/engine/queries/run-summaries";
import { readWorld } from "@/lib/services/engine/queries/world";
import { tellMissedPauses } from "@/lib/services/engine/transaction/load-stream";
import { SLICE_RUNS } from "@/lib/services/engine/transaction/slices";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import type { RunSummary } from "@/sdk/src/protocol";

/** False for a run that is simply at work, which spares most runs the cost of a summary. */
const mayHaveNews = sql`(
  status not in ${listOf([...interruptibleStatuses, "pausing"])} or vouch is not null or stream ->> 'stop' is not null
  or exists (
    select from ${pauses} where id = ${runs.pauseId} and released_at is not null
      and ${epochMs(pauses.requestedAt)} > coalesce((stream ->> 'pausedAt')::bigint, 0) offset 0))`;

async function summariesOf(executor: Executor, runIds: string[]): Promise<Map<string, RunSummary>> {
  const query = { where: withIds(runIds), limit: runIds.length };
  const summaries = await readSummaries(executor, await readWorld(executor), query);
  return new Map(summaries.map((summary) => [summary.id, summary]));
}

async function thoseWithNews(executor: Executor, runIds: string[]): Promise<string[]> {
  const candidates = await readJson(
    executor,
    jsonRows<{ id: string; stream: StreamRecord | null }>(
      sql`select id, stream from ${runs} where ${withIds(runIds)} and ${unindexed(mayHaveNews)}`,
    ),
  );
  if (candidates.length === 0) return [];
  const summaries = await summariesOf(
    executor,
    candidates.map(({ id }) => id),
  );
  return candidates.flatMap(({ id, stream }) => {
    const summary = summaries.get(id);
    return summary && hasNews(stream ?? EMPTY_STREAM, summary) ? id : [];
  });
}

/**
 * Brings these runs' streams up to date with their pauses and ends. The summaries are read again under the runs' locks,
 * so replicas that do this at once add each item once. Locking a run also records its vouch, and with it the retraction
 * of the call that the pause aborted.
 */
export async function tellNews(services: Services, runIds: string[]): Promise<void> {
  const behind = await thoseWithNews(services.db.orm, runIds);
  while (behind.length > 0) {
    const slice = behind.splice(0, SLICE_RUNS);
    await transact(services, "none", async (unit) => {
      unit.onlyStreams = true;
      const drafts = await unit.lockRuns(withIds(slice));
      await tellMissedPauses(unit.tx, drafts);
      const summaries = await summariesOf(unit.tx, slice);
      for (const draft of drafts) {
        const summary = summaries.get(draft.run.id);
        if (summary) tellPresent(draft, summary);
      }
    });
  }
}
