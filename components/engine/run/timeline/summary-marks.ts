import type { Target } from "@/components/engine/run/shared/use-selection";
import type { Interval, Mark } from "@/components/shared/timeline/types";
import type { Landmark, TimelineSummary, Track } from "@/lib/contract/engine/timeline";
import { formatCount } from "@/lib/domain/shared/format";

export interface TrackMark extends Mark {
  track: Track;
}

type Look = Pick<TrackMark, "track" | "tone"> & { one: string; many: string };

const looks: Record<Landmark["kind"], Look> = {
  pause: { track: "pauses", tone: "held", one: "Pause", many: "pauses" },
  pausing: { track: "pauses", tone: "notice", one: "Pausing", many: "pauses under way" },
  troubled_pause: { track: "pauses", tone: "bad", one: "Pause that went wrong", many: "pauses that went wrong" },
  unknown_effect: { track: "effects", tone: "bad", one: "Unknown effect", many: "unknown effects" },
  leak: { track: "notices", tone: "bad", one: "Leak", many: "leaks" },
  stray_write: { track: "notices", tone: "notice", one: "Late or untracked write", many: "late or untracked writes" },
  failed_step: { track: "notices", tone: "bad", one: "Its code threw", many: "errors thrown by its code" },
  blocked: { track: "notices", tone: "bad", one: "Blocked", many: "blockers" },
  rewind: { track: "notices", tone: "notice", one: "Sent back", many: "returns to a checkpoint" },
};

/** A landmark that is an event has its activity's own id. A pause or an effect must be looked up: see `targetOf`. */
function idOf({ kind, count, id }: Landmark): string {
  if (count > 1) return `${kind}:several:${id}`;
  return looks[kind].track === "notices" ? `event-${id}` : `${looks[kind].track}:${id}`;
}

export function targetOf(markId: string): Target | undefined {
  const [track, id] = markId.split(":");
  if (track === "pauses") return { pauseId: id };
  return track === "effects" ? { unknownEffectId: id } : undefined;
}

function markOfLandmark(landmark: Landmark): TrackMark {
  const { kind, start, end, count } = landmark;
  const { track, tone, one, many } = looks[kind];
  const name = count > 1 ? `${formatCount(count)} ${many}` : one;
  const shape = count > 1 ? "striped" : track === "pauses" ? "bar" : "dot";
  return { id: idOf(landmark), track, start, end, label: name, name, tone, shape, isSummary: count > 1 };
}

/** The parts of an interval that none of the others cover. */
export function without(whole: Interval, others: readonly Interval[]): Interval[] {
  const parts: Interval[] = [];
  let start = whole.start;
  for (const other of others.toSorted((a, b) => a.start - b.start)) {
    if (other.start >= whole.end) break;
    if (other.start > start) parts.push({ start, end: other.start });
    start = Math.max(start, other.end);
  }
  return start < whole.end ? [...parts, { start, end: whole.end }] : parts;
}

/** Stretches of steps break off for the `idle` intervals, so that the run does not seem to have worked through a pause. */
export function marksOfSummary({ steps, landmarks }: TimelineSummary, idle: readonly Interval[]): TrackMark[] {
  const stretches = steps.flatMap((first, index) => {
    const next = steps[index + 1];
    if (!next) return [];
    const [from, to] = [first.step, Math.max(next.step - 1, 0)].map(formatCount);
    const look = {
      label: from === to ? `${from}` : `${from}–${to}`,
      name: `Among steps ${from} to ${to}`,
      tone: "neutral",
      shape: "bar",
    } as const;
    return without({ start: first.at, end: next.at }, idle).map((part, number) => ({
      ...part,
      ...look,
      ...(number > 0 && { label: "" }),
      id: `steps:${part.start}`,
      track: "steps" as const,
      isSummary: true,
    }));
  });
  return [...stretches, ...landmarks.map(markOfLandmark)];
}
