import type { Mark, MarkTone } from "@/components/shared/timeline/types";
import type { CheckpointView, OperationStatus } from "@/lib/contract/engine/run-parts";
import type { Activity, ActivityOf, PausePart } from "@/lib/contract/engine/timeline";
import { wordsForEvent } from "@/lib/domain/engine/timeline/event-words";
import { duplicateWords, kindWords, repeatsKind, statusWords } from "@/lib/domain/engine/timeline/operation-words";
import type { InFlight } from "@/sdk/src/protocol";

export const operationLooks: Record<OperationStatus, { words: string; tone: MarkTone; shape: Mark["shape"] }> = {
  succeeded: { words: statusWords.succeeded, tone: "neutral", shape: "bar" },
  in_flight: { words: statusWords.in_flight, tone: "good", shape: "bar" },
  waiting: { words: statusWords.waiting, tone: "neutral", shape: "outline" },
  held: { words: statusWords.held, tone: "held", shape: "outline" },
  dropped: { words: statusWords.dropped, tone: "neutral", shape: "striped" },
  rejected: { words: statusWords.rejected, tone: "notice", shape: "striped" },
  failed: { words: statusWords.failed, tone: "bad", shape: "bar" },
  unknown: { words: statusWords.unknown, tone: "bad", shape: "striped" },
};

const partWords: Record<PausePart, string> = {
  signal: "Signal",
  drain: "Drain",
  checkpoint: "Checkpoint",
  paused: "Stopped",
  resume: "Resume",
};

/**
 * Two effects that count as succeeded must not look it. One that landed late did so after its run was said to have
 * stopped, and a duplicate did nothing at all.
 */
function lookOfOperation({ status, late, duplicate }: ActivityOf<"operation">["subject"]) {
  if (duplicate) return { words: duplicateWords, tone: "neutral", shape: "outline" } as const;
  const look = operationLooks[status];
  if (late === "leak") return { words: "landed late, a leak", tone: "bad", shape: "bar" } as const;
  return late ? { ...look, words: `${look.words}, reported late` } : look;
}

/**
 * Steps count from 0 and checkpoints from 1, so a checkpoint's number says little about its step. It is named by its
 * step, and its number is left to the inspector.
 */
export function nameOfCheckpoint({ cause, step }: { cause: CheckpointView["cause"]; step: number }): string {
  const when = { init: `before step ${step}`, step: `after step ${step - 1}`, migration: `migrated in step ${step}` };
  return `Checkpoint ${when[cause]}`;
}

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
      const { tone, shape, ...look } = lookOfOperation(subject);
      const words = subject.kind === "call" && subject.status === "dropped" ? "aborted" : look.words;
      const title = repeatsKind(subject.kind, subject.title) ? "" : `: ${subject.title}`;
      const name = `${kindWords[subject.kind]}${title}, ${words}`;
      const isDone = subject.status === "succeeded" && !subject.late && !subject.duplicate;
      return {
        label: isDone || subject.status === "in_flight" ? subject.title : `${subject.title}: ${words}`,
        name,
        tone: isDone && track === "effects" ? "good" : tone,
        shape: isDone && track === "waits" ? "outline" : shape,
      };
    }
    case "checkpoint":
      return { label: "", name: nameOfCheckpoint(subject), tone: "neutral", shape: "diamond" };
    case "pause": {
      const { part, troubled, attached, calledOff } = subject;
      const trouble = part === "paused" ? "not clean" : part === "resume" ? "failed" : "overdue";
      const words = attached && part === "paused" ? "Tools stopped" : partWords[part];
      const label = [words, troubled && trouble, calledOff && "called off"].filter(Boolean).join(", ");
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
      const { title, tone = "neutral" } = wordsForEvent(subject);
      return { label: "", name: title, tone, shape: "dot" };
    }
  }
}

/** A long timeline is drawn again with each update, in which most activities are the same objects as before. */
const marksByActivity = new WeakMap<Activity, Mark>();

export function markOf(activity: Activity): Mark {
  const { id, start, end } = activity;
  const mark = marksByActivity.get(activity) ?? { id, start, end, ...lookOf(activity) };
  marksByActivity.set(activity, mark);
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
