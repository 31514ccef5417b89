import { queryOptions } from "@tanstack/react-query";
import { callApi, withParams } from "@/lib/client/shared/api";
import type { EventType, EventView } from "@/lib/domain/engine/model/events";
import type { Activity } from "@/lib/domain/engine/timeline/activities";
import { RunTimelineBuilder } from "@/lib/domain/engine/timeline/run-timeline";
import type { Page } from "@/sdk/src/protocol";

const EVENTS_AT_ONCE = 5000;

/** A run's history as of one event. Each new helping of events makes a new one of these around the same source. */
export interface History {
  source: RunTimelineBuilder;
  lastEventId: number;
  activities: readonly Activity[];
}

/** Fetches only the events that it has not seen. */
export function historyQuery(runId: string) {
  return queryOptions({
    queryKey: ["history", runId],
    structuralSharing: false,
    async queryFn({ client, queryKey }): Promise<History> {
      const known = client.getQueryData<History>(queryKey);
      const source = known?.source ?? new RunTimelineBuilder();
      let page: Page<EventView>;
      do {
        const params = { after: source.lastEventId || undefined, limit: EVENTS_AT_ONCE };
        page = await callApi({ path: withParams(`/runs/${runId}/events`, params) });
        source.add(page.items);
      } while (page.nextCursor !== null && page.items.length > 0);
      if (known?.lastEventId === source.lastEventId) return known;
      return { source, lastEventId: source.lastEventId, activities: [...source.activities] };
    },
  });
}

/** The id of the latest event whose type begins with one of these; 0 if there has been none. */
export function revisionOf(history: History | undefined, ...prefixes: (EventType | `${string}.`)[]): number {
  const latest = Object.entries(history?.source.lastOfType ?? {});
  return Math.max(0, ...latest.flatMap(([type, id]) => (prefixes.some((prefix) => type.startsWith(prefix)) ? id : [])));
}

/** A pause's record changes with these. */
export function pausesRevision(history: History | undefined): number {
  return revisionOf(history, "pause.", "resume.", "run.assigned", "run.killed");
}
