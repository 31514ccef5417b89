import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { callApi } from "@/lib/client/shared/api";
import type { EventType } from "@/lib/contract/engine/events";
import type { TimelineOutline, TimelineWindow } from "@/lib/contract/engine/timeline";

/** Each answer takes several statements, so a page that follows a busy run leaves the server time between them. */
const costly = { everyMs: 300 };

/** Adds what the page has seen of earlier events, unless some have gone by unseen in between. */
export function mergeOutline(known: TimelineOutline | undefined, outline: TimelineOutline): TimelineOutline {
  if (!known || known.lastEventId < outline.recent.afterEventId) return outline;
  const lastOfType = { ...known.recent.lastOfType, ...outline.recent.lastOfType };
  return { ...outline, recent: { afterEventId: known.recent.afterEventId, lastOfType } };
}

export function timelineQuery(runId: string) {
  return queryOptions({
    queryKey: ["timeline", runId],
    meta: costly,
    async queryFn({ client, queryKey }): Promise<TimelineOutline> {
      const known = client.getQueryData<TimelineOutline>(queryKey);
      const { outline } = await callApi("getTimelineOutline", { runId, after: known?.lastEventId });
      if (outline) return mergeOutline(known, outline);
      if (known) return known;
      throw new Error("The server sent no outline of the run.");
    },
  });
}

/** A number that rises whenever the run records an event whose type begins with one of these. */
export function revisionOf({ recent }: TimelineOutline, ...prefixes: (EventType | `${string}.`)[]): number {
  const ids = Object.entries(recent.lastOfType).flatMap(([type, id]) =>
    prefixes.some((prefix) => type.startsWith(prefix)) ? id : [],
  );
  return Math.max(recent.afterEventId, ...ids);
}

/** A pause's record changes with these. */
export function pausesRevision(timeline: TimelineOutline): number {
  return revisionOf(timeline, "pause.", "resume.", "run.assigned", "run.killed", "effect.", "write.strayed");
}

interface Asked {
  from?: number | undefined;
  to?: number | undefined;
}

/** A window's answer, and the stretch of time that it covers. */
export type LoadedWindow = Asked & Omit<TimelineWindow, "isUpdate">;

export function mergeWindow(known: LoadedWindow | undefined, asked: Asked, answer: TimelineWindow): LoadedWindow {
  const { isUpdate, ...window } = answer;
  if (!known || !isUpdate) return { ...asked, ...window };
  if (window.lastEventId === known.lastEventId) return known;
  const byId = new Map([...known.activities, ...window.activities].map((activity) => [activity.id, activity]));
  return { ...known, lastEventId: window.lastEventId, activities: [...byId.values()] };
}

/**
 * After its first answer, it fetches only what has changed. It cannot grow for ever: the server sends a summary in
 * place of an update once the window has too many events.
 */
export function windowQuery(runId: string, asked: Asked) {
  return queryOptions({
    queryKey: ["timelineWindow", runId, asked.from, asked.to],
    meta: costly,
    structuralSharing: false,
    placeholderData: keepPreviousData,
    async queryFn({ client, queryKey }): Promise<LoadedWindow> {
      const known = client.getQueryData<LoadedWindow>(queryKey);
      const answer = await callApi("getTimelineWindow", { runId, ...asked, after: known?.lastEventId });
      return mergeWindow(known, asked, answer);
    },
  });
}
