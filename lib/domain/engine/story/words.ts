/** A story's entries in words, for the dashboard and the command line. */
import type { EventView } from "@/lib/contract/engine/events";
import type { FoldTotals, Story, StoryFold, StoryOperation } from "@/lib/contract/engine/story";
import { tokensOf } from "@/lib/domain/engine/model/usage";
import { type EventWords, wordsForEvent } from "@/lib/domain/engine/timeline/event-words";
import { duplicateWords, kindWords, repeatsKind, statusWords } from "@/lib/domain/engine/timeline/operation-words";
import { formatCount, formatDuration, formatUsd, plural } from "@/lib/domain/shared/format";

/** If its name would only repeat its kind, the kind's words take the name's place. */
export function headingOf({ kind, name, isModelCall }: StoryOperation): { kind?: string; name: string } {
  if (isModelCall) return { kind: "Model", name };
  return repeatsKind(kind, name) ? { name: kindWords[kind] } : { kind: kindWords[kind], name };
}

/** Undefined for an operation that simply succeeded. */
export function statusOf({ kind, status, duplicate }: StoryOperation): string | undefined {
  if (duplicate) return duplicateWords;
  if (kind === "call" && status === "dropped") return "aborted";
  return status === "succeeded" ? undefined : statusWords[status];
}

export const withheldWords: Record<NonNullable<Story["withheld"]>, string> = {
  erased: "This run's payloads were erased, so its story has no values.",
  forbidden: "Viewers see what happened, without the values.",
};

export const goneWords: Record<NonNullable<StoryOperation["gone"]>, string> = {
  replaced: "It was tried again, and only the latest attempt's outcome is stored.",
  not_stored: "Its outcome is no longer stored.",
};

export const partialFoldWords = "Its start is trimmed or too far back, so the first time and the totals leave it out.";

export function figuresOf({ name, model, usage, durationMs }: StoryOperation): string[] {
  const tokens = tokensOf(usage ?? {});
  return [
    model !== null && model !== name && model,
    tokens > 0 && plural(tokens, "token"),
    usage?.costUsd !== undefined && formatUsd(usage.costUsd),
    durationMs !== null && durationMs > 0 && formatDuration(durationMs),
  ].filter((figure) => figure !== false);
}

export function figuresOfTotals(totals: FoldTotals): string[] {
  const { costUsd, unpriced, errors } = totals;
  const tokens = tokensOf({ inputTokens: totals.inputTokens, outputTokens: totals.outputTokens });
  return [
    tokens > 0 && plural(tokens, "token"),
    costUsd !== null && `${unpriced > 0 ? "at least " : ""}${formatUsd(costUsd)}`,
    errors > 0 && plural(errors, "error"),
  ].filter((figure) => figure !== false);
}

export const timesOf = ({ times }: StoryFold): string => `× ${formatCount(times)}`;

export const namesOf = ({ names }: StoryFold): string => names.join(", then ");

export function titleOfEvents({ events, eventCount }: StoryFold): string {
  const unlisted = eventCount - events.length;
  return unlisted > 0 ? `Meanwhile, after ${plural(unlisted, "earlier event")}` : "Meanwhile";
}

export function valueLabelOf({ type }: EventView): string {
  return type === "run.started" ? "Input" : type === "run.completed" ? "Result" : "Message";
}

export function wordsInStory(event: EventView, attached: boolean): EventWords {
  const { type, data } = event;
  switch (type) {
    case "pause.requested":
      return { title: data.cause === "handover" ? "Asked to move to another worker" : "Asked to pause" };
    case "pause.stopped":
      if (data.outcome === "clean") return { title: attached ? "Its tools stopped" : "Stopped" };
      if (data.outcome === "finished") return { title: "It finished before it could stop" };
      return { title: "The pause ended without a clean stop", tone: "bad" };
    case "pause.released":
      return { title: "Released" };
    case "effect.unknown":
      return { title: `${data.label ?? data.key} became unknown`, detail: data.cause, tone: "bad" };
    default:
      return wordsForEvent({ type: "event", event, ...(attached && { attached }) });
  }
}
