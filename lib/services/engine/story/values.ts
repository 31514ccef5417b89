/** Adds to a story's entries what their events do not hold: what is known of each operation now, and its values. */
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { StoryEntry, StoryEvent, StoryOperation } from "@/lib/contract/engine/story";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { knownStatusOf } from "@/lib/domain/engine/run/effect-status";
import { abridge } from "@/lib/domain/engine/values/abridge";
import type { Json } from "@/sdk/src/protocol";
import { replyIn } from "./reply";

type Leaf = StoryOperation | StoryEvent;

const CHARACTERS_PER_VALUE = 1500;
const openStatuses: OperationStatus[] = ["in_flight", "waiting", "held", "unknown"];
const withOutcome: OperationStatus[] = ["succeeded", "failed", "rejected"];

export function leavesOf(entries: StoryEntry[]): Leaf[] {
  return entries.flatMap((entry): Leaf[] => (entry.type === "fold" ? [...entry.round, ...entry.events] : [entry]));
}

/** An operation has one record and one stored outcome, however often it is tried. Both are its latest attempt's. */
export function bringUpToDate(entry: StoryOperation, record: OperationRecord | undefined): void {
  if (!record) return;
  entry.childId ??= record.childId;
  const isTriedAgain = (record.startedAt ?? 0) > Date.parse(entry.at);
  // A held effect that has since been admitted is still the same attempt.
  if (isTriedAgain && entry.status !== "held") {
    if (withOutcome.includes(entry.status)) entry.gone = "replaced";
    else if (entry.status !== "unknown") entry.status = "dropped";
    return;
  }
  const known = knownStatusOf(record);
  if (openStatuses.includes(entry.status) || known === "unknown" || record.happened) entry.status = known;
  // An effect that seemed to fail, and was then found to have happened, keeps its error as its outcome.
  if (entry.status === "succeeded" && record.status === "failed") entry.gone = "not_stored";
}

function outcomeNameOf({ operationId, kind, status, gone }: StoryOperation): string | undefined {
  const saysNothing = status === "succeeded" && (kind === "sleep" || kind === "spawn" || kind === "release");
  return withOutcome.includes(status) && !gone && !saysNothing ? payloadNames.outcome(operationId) : undefined;
}

function valueNameOf({ event: { type, data } }: StoryEvent): string | undefined {
  if (type === "message.sent") return payloadNames.message(data.messageId);
  if (type === "run.started") return payloadNames.input;
  return type === "run.completed" ? payloadNames.result : undefined;
}

export function payloadsOf(leaf: Leaf): string[] {
  const names =
    leaf.type === "event" ? [valueNameOf(leaf)] : [payloadNames.details(leaf.operationId), outcomeNameOf(leaf)];
  return names.filter((name) => name !== undefined);
}

/** `values` are masked already. A stored `undefined` is there as such, and a missing payload is not there. */
export function fillIn(leaf: Leaf, values: Map<string, unknown>): void {
  function shortened(name: string | undefined): Json | undefined {
    const value = name === undefined ? undefined : values.get(name);
    return value === undefined ? undefined : abridge(value as Json, CHARACTERS_PER_VALUE);
  }
  if (leaf.type === "event") {
    leaf.value = shortened(valueNameOf(leaf));
    return;
  }
  leaf.details = shortened(payloadNames.details(leaf.operationId));
  const name = outcomeNameOf(leaf);
  if (name === undefined) return;
  if (!values.has(name)) leaf.gone = "not_stored";
  else if (leaf.status !== "succeeded") leaf.error = shortened(name);
  else {
    leaf.reply = leaf.isModelCall ? replyIn(values.get(name)) : undefined;
    if (!leaf.reply) leaf.result = shortened(name);
  }
}
