import { queryOptions } from "@tanstack/react-query";
import { callApi } from "@/lib/client/shared/api";
import type { EventType, EventView } from "@/lib/contract/engine/events";
import type { Activity } from "@/lib/domain/engine/timeline/activities";
import { RunTimelineBuilder } from "@/lib/domain/engine/timeline/run-timeline";
import type { Page } from "@/sdk/src/protocol";

const EVENTS_AT_ONCE = 5000;

/** A run's timeline as of one event. Each fetch that brings new events makes a new one, with the same `source`. */
export interface TimelineData {
  source: RunTimelineBuilder;
  lastEventId: number;
  activities: readonly Activity[];
}

/** Fetches only the events that it has not seen. */
export function timelineQuery(runId: string) {
  return queryOptions({
    queryKey: ["timeline", runId],
    structuralSharing: false,
    async queryFn({ client, queryKey }): Promise<TimelineData> {
      const known = client.getQueryData<TimelineData>(queryKey);
      const source = known?.source ?? new RunTimelineBuilder();
      let page: Page<EventView>;
      do {
        const params = { after: source.lastEventId || undefined, limit: EVENTS_AT_ONCE };
        page = await callApi("listRunEvents", { runId, ...params });
        source.add(page.items);
      } while (page.nextCursor !== null && page.items.length > 0);
      if (known?.lastEventId === source.lastEventId) return known;
      return { source, lastEventId: source.lastEventId, activities: [...source.activities] };
    },
  });
}

/** The id of the latest event whose type begins with one of these; 0 if there has been none. */
export function revisionOf(timeline: TimelineData | undefined, ...prefixes: (EventType | `${string}.`)[]): number {
  const latest = Object.entries(timeline?.source.lastOfType ?? {});
  return Math.max(0, ...latest.flatMap(([type, id]) => (prefixes.some((prefix) => type.startsWith(prefix)) ? id : [])));
}

/** A pause's record changes with these. */
export function pausesRevision(timeline: TimelineData | undefined): number {
  return revisionOf(timeline, "pause.", "resume.", "run.assigned", "run.killed");
}
