import { queryOptions } from "@tanstack/react-query";
import { callApi } from "@/lib/client/shared/api";
import { steadyNow } from "@/lib/client/shared/live/steady-now";
import { requestOf } from "@/lib/contract/request";
import { StreamView } from "@/sdk/src/protocol";

const MOST_CHUNKS = 5000;
/** The wait between two fetches while a run streams. A slow answer lengthens it, since the server may have pauses to commit. */
const REST = { leastMs: 300, forEachMsOfAnswer: 4, mostMs: 3000 };

export interface LatestStream {
  view: StreamView;
  /** Earlier chunks have been left out. */
  isCut: boolean;
  hasMore: boolean;
  restMs: number;
}

/** The end of a run's stream, or null if the run has never emitted. Each fetch asks only for what is new. */
export function streamQuery(runId: string) {
  return queryOptions({
    queryKey: ["getStreamPage", requestOf("getStreamPage", { runId }).path],
    async queryFn({ client, queryKey }): Promise<LatestStream | null> {
      const last = client.getQueryData<LatestStream | null>(queryKey);
      const from = last?.view.next ?? 0;
      const sentAt = steadyNow();
      const page = await callApi("getStreamPage", { runId, from });
      if (!page.hasEmitted) return null;
      const restMs = Math.min(Math.max(REST.leastMs, (steadyNow() - sentAt) * REST.forEachMsOfAnswer), REST.mostMs);
      if (last && page.next === from) return { ...last, restMs };
      // The items that the server skipped may have retracted what was shown, so that goes too.
      const hasGap = page.from > from;
      const view = new StreamView();
      if (last && !hasGap) Object.assign(view, last.view, { chunks: [...last.view.chunks] });
      for (const item of page.items) view.add(item);
      view.next = page.next;
      const dropped = view.chunks.splice(0, Math.max(0, view.chunks.length - MOST_CHUNKS));
      return { view, isCut: Boolean(last?.isCut) || hasGap || dropped.length > 0, hasMore: page.hasMore, restMs };
    },
    structuralSharing: false,
    meta: { everyMs: 500 },
    // A chunk is no event, so it causes no tick.
    refetchInterval: ({ state: { data, error } }) =>
      data && !error && (data.hasMore || data.view.status === "running") ? data.restMs : false,
  });
}
