import { streamOperations } from "@/lib/contract/engine/streams";
import type { AnswerOf } from "@/lib/contract/operations";
import { findRun } from "@/lib/services/engine/queries/runs";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { StreamItem } from "@/sdk/src/protocol";
import { tellNews } from "./news";
import { readPages } from "./pages";
import { type ReaderStream, StreamReader } from "./reader";

/** The most items that a tab must fetch to catch up. */
const MOST_BEHIND = 5000;

/**
 * One page of a run's stream, for the dashboard. That holds no connection open for a run, because a browser has only
 * six to a host, and Pause must always find one free.
 */
export async function getStreamPage(caller: Caller, given: unknown): Promise<AnswerOf<"getStreamPage">> {
  authorise(caller, "read");
  const { runId, from: wanted } = parse(streamOperations.getStreamPage.input, given);
  const { stream } = await findRun(caller.db.orm, runId);
  if (!stream?.bytes) return { hasEmitted: false, from: 0, next: 0, hasMore: false, items: [] };

  await tellNews(caller, [runId]);
  const from = Math.max(wanted, stream.length - MOST_BEHIND);
  const items: StreamItem[] = [];
  const collector: ReaderStream = {
    ended: new AbortController().signal,
    isBackedUp: false,
    send(events) {
      for (const { data } of events) if (data) items.push(data);
    },
    end() {},
  };
  const reader = new StreamReader(caller, collector, runId, from);
  let hasMore = false;
  for await (const page of readPages(caller.db.orm, [{ runId, from }])) hasMore = await reader.take(page);
  return { hasEmitted: true, from, next: reader.from, hasMore, items };
}
