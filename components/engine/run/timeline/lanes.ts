import { markOf } from "@/components/engine/run/shared/marks";
import type { Interval, Lane, Mark, Unloaded } from "@/components/shared/timeline/types";
import type { LoadedWindow } from "@/lib/client/engine/run/timeline";
import type { Activity, Track } from "@/lib/contract/engine/timeline";
import type { RunSummary } from "@/sdk/src/protocol";
import { marksOfSummary, type TrackMark, without } from "./summary-marks";

const trackLabels: Record<Track, string> = {
  steps: "Steps",
  calls: "Calls",
  effects: "Effects",
  waits: "Waits",
  checkpoints: "Checkpoints",
  pauses: "Pauses",
  messages: "Messages",
  leases: "Leases",
  workers: "Workers",
  notices: "Events",
};

/** These lanes are shown even when empty. Most runs need them in time, and adding one later would move the rest. */
export function usualTracks({ session }: RunSummary): Track[] {
  return session
    ? ["effects", "pauses", "notices"]
    : ["steps", "calls", "effects", "checkpoints", "pauses", "workers", "notices"];
}

const ALL_TIME: Interval = { start: 0, end: Number.MAX_SAFE_INTEGER };

interface LaneSources {
  /** Undefined until the first window has come. */
  window: LoadedWindow | undefined;
  /** Another window is on its way. */
  isLoading: boolean;
  /** What to write on the time outside the window. */
  outsideNote: string;
  tracks: readonly Track[];
  idle: readonly Interval[];
  /** It is drawn even if the window lacks it. */
  selected: Activity | undefined;
  callsInFlight: readonly Mark[];
}

/** A summary has every pause, and the stretches of steps. Of the other lanes it has only some trouble, or nothing. */
function leftOutOfSummary(track: Track, { summary }: LoadedWindow, covered: Interval): Unloaded[] {
  if (!summary || track === "pauses") return [];
  const [first, last] = [summary.steps[0], summary.steps.at(-1)];
  const stretches = track === "steps" && first && last ? [{ start: first.at, end: last.at }] : [];
  const note = `Zoom in for ${track === "effects" || track === "notices" ? "all " : ""}${trackLabels[track].toLowerCase()}`;
  return without(covered, stretches).map((part) => ({ ...part, note }));
}

export function lanesOf({
  window,
  isLoading,
  outsideNote,
  tracks,
  idle,
  selected,
  callsInFlight,
}: LaneSources): Lane[] {
  const marks = new Map<Track, Mark[]>(tracks.map((track) => [track, []]));
  const add = (track: Track, mark: Mark) => marks.get(track)?.push(mark) ?? marks.set(track, [mark]);
  const summarised: TrackMark[] = window?.summary ? marksOfSummary(window.summary, idle) : [];
  for (const mark of summarised) add(mark.track, mark);
  for (const activity of window?.activities ?? []) add(activity.track, markOf(activity));
  for (const call of callsInFlight) add("calls", call);
  if (window && selected && !marks.get(selected.track)?.some(({ id }) => id === selected.id)) {
    add(selected.track, markOf(selected));
  }

  const covered = window && { start: window.from ?? ALL_TIME.start, end: window.to ?? ALL_TIME.end };
  const outside = without(ALL_TIME, covered ? [covered] : []).map((part) => ({ ...part, note: outsideNote }));
  return (Object.keys(trackLabels) as Track[]).flatMap((track) => {
    const laneMarks = marks.get(track);
    const leftOut = window && covered ? leftOutOfSummary(track, window, covered) : [];
    const unloaded = [...outside, ...leftOut.map((part) => (isLoading ? { ...part, note: outsideNote } : part))];
    return laneMarks ? { id: track, label: trackLabels[track], marks: laneMarks, unloaded } : [];
  });
}
