"use client";

import { useQuery } from "@tanstack/react-query";
import { sum } from "d3-array";
import { useMemo, useState } from "react";
import { callInFlight } from "@/components/engine/run/shared/marks";
import { useSelection } from "@/components/engine/run/shared/use-selection";
import { Timeline } from "@/components/shared/timeline/timeline";
import type { Interval, TimeWindow } from "@/components/shared/timeline/types";
import { windowQuery } from "@/lib/client/engine/run/timeline";
import { useIsStale, useNow } from "@/lib/client/shared/live/provider";
import type { Activity, TimelineOutline, Track } from "@/lib/contract/engine/timeline";
import { busyIntervals } from "@/lib/domain/engine/timeline/activities";
import type { RunSummary } from "@/sdk/src/protocol";
import { GoToStep } from "./go-to-step";
import { lanesOf, usualTracks } from "./lanes";
import { targetOf, without } from "./summary-marks";

const REDRAW_EVERY_MS = 200;
const FOR_EVER = Number.POSITIVE_INFINITY;
/** How many steps of a long run a jump to one end shows, and how many are shown on each side of a selected mark. */
const STEPS_IN_CLOSE_UP = 20;
const STEPS_BESIDE_SELECTED = 6;
const wholeRun: TimeWindow = {};

/** A lane stays once it has been shown, so that the others do not move as the view does. */
function useTracks(run: RunSummary, { has }: TimelineOutline, activities: readonly Activity[] | undefined): Track[] {
  const [tracks, setTracks] = useState(() => usualTracks(run));
  const needed = useMemo(() => {
    const found = new Set(activities?.map(({ track }) => track));
    if (has.messages) found.add("messages");
    if (has.leases) found.add("leases");
    if (has.children) found.add("waits");
    return [...found];
  }, [has, activities]);
  const missing = needed.filter((track) => !tracks.includes(track));
  if (missing.length > 0) setTracks([...tracks, ...missing]);
  return tracks;
}

/** A short run is loaded whole. A long one is loaded by window, and a window with too much in it comes as a summary. */
export function RunTimeline({ run, timeline }: { run: RunSummary; timeline: TimelineOutline }) {
  const { selectedId, detail, repeats, select, find } = useSelection();
  const selected = detail?.activity.id === selectedId ? detail.activity : undefined;
  const { isLong } = timeline;
  const [shownWindow, setShownWindow] = useState<TimeWindow>();
  const asked = isLong ? shownWindow : wholeRun;
  const {
    data: window,
    error,
    isPlaceholderData,
  } = useQuery({ ...windowQuery(run.id, asked ?? wholeRun), enabled: asked !== undefined });

  const isStale = useIsStale();
  const isLive = run.finishedAt === null && !isStale;
  const now = Math.floor(useNow(isLive ? REDRAW_EVERY_MS : null) / REDRAW_EVERY_MS) * REDRAW_EVERY_MS;
  const extent = {
    start: Date.parse(timeline.trimmed?.before ?? run.createdAt),
    end: Math.max(timeline.lastEventAt, isLive ? now : 0),
  };

  const calls = useMemo(() => run.inFlight.filter(({ kind }) => kind === "call").map(callInFlight), [run.inFlight]);
  const idle = useMemo(() => timeline.idle.map(({ start, end }) => ({ start, end: end ?? FOR_EVER })), [timeline.idle]);
  // The folds of a long run must not depend on its window. If they did, loading one would move the view, and so on.
  const whole = isLong || window?.summary ? undefined : window?.activities;
  const busy = useMemo(
    () =>
      whole
        ? [...busyIntervals(whole), ...calls.map(({ start }) => ({ start, end: FOR_EVER }))]
        : without({ start: 0, end: FOR_EVER }, idle),
    [whole, calls, idle],
  );

  const tracks = useTracks(run, timeline, window?.activities);
  const outsideNote = error ? `Not loaded. ${error.message}` : "Loading…";
  const lanes = useMemo(
    () => lanesOf({ window, isLoading: isPlaceholderData, outsideNote, tracks, idle, selected, callsInFlight: calls }),
    [window, isPlaceholderData, outsideNote, tracks, idle, selected, calls],
  );

  // An attached run has no steps, so its calls and effects say how close a close-up must be.
  const steps = Math.max(run.session ? run.journalLength : timeline.checkpoints, 1);
  const busyMs = sum(without(extent, idle), ({ start, end }) => end - start);
  const marginMs = busyMs * Math.min(STEPS_BESIDE_SELECTED / steps, 1 / 16);

  function selectMark(id: string) {
    // A call in flight has no activity yet, so its step stands in for it.
    const target = calls.some((call) => call.id === id) ? { step: run.step } : targetOf(id);
    if (target) void find(target);
    else select(id);
  }

  return (
    <Timeline
      lanes={lanes}
      busy={busy}
      extent={extent}
      selectedId={selectedId}
      onSelect={selectMark}
      isLoading={isPlaceholderData}
      revealKey={repeats}
      onWindow={setShownWindow}
      aroundSelected={window?.summary && selected ? around(selected, marginMs) : undefined}
      closeUpShare={Math.min(STEPS_IN_CLOSE_UP / steps, 1 / 4)}
      heading={
        <div className="flex flex-1 basis-56 items-center justify-between">
          <h2 className="font-medium">Timeline</h2>
          {!run.session && <GoToStep firstStep={timeline.trimmed?.firstStep ?? 0} />}
        </div>
      }
    />
  );
}

/** The start of an activity, and as much of the rest as leaves room for single steps. */
function around({ start, end }: Activity, marginMs: number): Interval {
  return { start: start - marginMs, end: Math.min(end ?? start, start + 4 * marginMs) + marginMs };
}
