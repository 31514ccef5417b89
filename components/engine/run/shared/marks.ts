import type { Lane, Mark, MarkTone } from "@/components/shared/timeline/types";
import { wordsForEvent } from "@/lib/client/engine/run/event-words";
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { Activity, PausePart, Subject, Track } from "@/lib/domain/engine/timeline/activities";
import type { InFlight, OperationKind } from "@/sdk/src/protocol";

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
const alwaysShownTracks: Track[] = ["steps", "calls", "effects", "checkpoints", "pauses", "workers", "notices"];

const kindWords: Record<OperationKind, string> = {
  call: "Call",
  effect: "Effect",
  sleep: "Sleep",
  receive: "Wait for a message",
  spawn: "Start of a child",
  join: "Wait for a child",
  lease: "Taking a lease",
  release: "Giving back a lease",
};

export const operationLooks: Record<OperationStatus, { words: string; tone: MarkTone; shape: Mark["shape"] }> = {
  succeeded: { words: "succeeded", tone: "neutral", shape: "bar" },
  in_flight: { words: "in flight", tone: "good", shape: "bar" },
  waiting: { words: "waiting", tone: "neutral", shape: "outline" },
  held: { words: "held at the gate", tone: "held", shape: "outline" },
  dropped: { words: "given up", tone: "neutral", shape: "striped" },
  rejected: { words: "rejected", tone: "notice", shape: "striped" },
  failed: { words: "failed", tone: "bad", shape: "bar" },
  unknown: { words: "unknown", tone: "bad", shape: "striped" },
};

const partWords: Record<PausePart, string> = {
  signal: "Signal",
  drain: "Drain",
  checkpoint: "Checkpoint",
  paused: "Stopped",
  resume: "Resume",
};

function lookOf({ subject, track }: Activity): Pick<Mark, "label" | "name" | "tone" | "shape"> {
  switch (subject.type) {
    case "step": {
      const { step, outcome } = subject;
      const tone = outcome === "failed" ? "bad" : outcome === null ? "good" : "neutral";
      const name = outcome ? `Step ${step}, ${outcome}` : `Step ${step}`;
      // The label is the bare number: the lane is already called "Steps", and a narrow mark would cut the number off.
      return { label: String(step), name, tone, shape: outcome === "interrupted" ? "striped" : "bar" };
    }
    case "operation": {
      const { tone, shape, ...look } = operationLooks[subject.status];
      const words = subject.kind === "call" && subject.status === "dropped" ? "aborted" : look.words;
      const name = `${kindWords[subject.kind]}: ${subject.title}, ${words}`;
      const isDone = subject.status === "succeeded";
      return {
        label: isDone || subject.status === "in_flight" ? subject.title : `${subject.title}: ${words}`,
        name,
        tone: isDone && track === "effects" ? "good" : tone,
        shape: isDone && track === "waits" ? "outline" : shape,
      };
    }
    case "checkpoint":
      return { label: "", name: `Checkpoint ${subject.number}`, tone: "neutral", shape: "diamond" };
    case "pause": {
      const { part, troubled } = subject;
      const trouble = part === "paused" ? "not clean" : part === "resume" ? "failed" : "overdue";
      const label = troubled ? `${partWords[part]}, ${trouble}` : partWords[part];
      const tone = troubled ? "bad" : part === "paused" ? "held" : part === "resume" ? "good" : "notice";
      const name = part === "paused" || part === "resume" ? label : `Pausing: ${label.toLowerCase()}`;
      return { label, name, tone, shape: "bar" };
    }
    case "worker": {
      const lost = subject.endedBy === "lost";
      const label = `${subject.workerName} · v${subject.version}${lost ? " · lost" : ""}`;
      return {
        label,
        name: `Worker: ${subject.workerName}${lost ? ", lost" : ""}`,
        tone: lost ? "bad" : "muted",
        shape: "bar",
      };
    }
    case "lease": {
      const name = `Lease: ${subject.name}, ${subject.status}`;
      if (subject.status === "lost") return { label: "", name, tone: "bad", shape: "dot" };
      return {
        label: `${subject.name}: ${subject.status}`,
        name,
        tone: "neutral",
        shape: subject.status === "held" ? "bar" : "outline",
      };
    }
    case "event": {
      const { title, tone = "neutral" } = wordsForEvent(subject.event);
      return { label: "", name: title, tone, shape: "dot" };
    }
  }
}

/** An activity gets a new subject whenever it changes. */
const marksBySubject = new WeakMap<Subject, Mark>();

export function markOf(activity: Activity): Mark {
  const mark = marksBySubject.get(activity.subject) ?? {
    id: activity.id,
    start: activity.start,
    end: activity.end,
    ...lookOf(activity),
  };
  marksBySubject.set(activity.subject, mark);
  return mark;
}

/** A call's start is not an event, so until it ends it is known only from the run's summary. */
export function callInFlight({ key, label, startedAt }: InFlight): Mark {
  const title = label ?? key;
  return {
    id: `live-${key}`,
    start: Date.parse(startedAt),
    end: null,
    label: title,
    name: `Call: ${title}, in flight`,
    tone: "good",
    shape: "bar",
  };
}

export function lanesOf(activities: readonly Activity[], callsInFlight: Mark[]): Lane[] {
  const marks = new Map<Track, Mark[]>(alwaysShownTracks.map((track) => [track, []]));
  for (const activity of activities) {
    if (!marks.has(activity.track)) marks.set(activity.track, []);
    marks.get(activity.track)?.push(markOf(activity));
  }
  marks.get("calls")?.push(...callsInFlight);
  return Object.entries(trackLabels).flatMap(([id, label]) => {
    const laneMarks = marks.get(id as Track);
    return laneMarks ? { id, label, marks: laneMarks } : [];
  });
}
