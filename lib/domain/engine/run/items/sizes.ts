import { Refusal } from "@/lib/domain/engine/run/batch-item";
import { type Delta, type Encoded, type Item, limits, type Outcome, stateBytesOf } from "@/sdk/src/protocol";

export function sizeOf(value: Encoded | Delta): number {
  return typeof value === "string" ? Buffer.byteLength(value) : stateBytesOf(value.parts);
}

function requireFit(what: string, value: Encoded | Delta | undefined, maxBytes: number = limits.valueBytes): void {
  const size = value === undefined ? 0 : sizeOf(value);
  if (size > maxBytes)
    throw new Refusal(`${what} is ${size} bytes, and the limit is ${maxBytes}. The last good checkpoint stands.`);
}

export function textOf(outcome: Outcome): Encoded {
  return "value" in outcome ? outcome.value : outcome.error;
}

/** The SDK checks these limits itself and throws in the step. The server checks too, for workers that do not. */
export function requireWithinLimits(item: Item): void {
  if (item.type === "checkpoint") requireFit("The state", item.state, limits.stateBytes);
  else if (item.type === "done") requireFit("The result", item.result);
  else if (item.type === "chunks") for (const value of item.values) requireFit("A chunk", value);
  else if (item.type === "spawn") requireFit("The child's input", item.input);
  else if (item.type === "effect_intent") requireFit("An effect's details", item.details, limits.detailsBytes);
  else if (item.type === "call_ended" || item.type === "effect_ended")
    requireFit("An operation's result", textOf(item.outcome));
  else if (item.type === "reconciled" && "result" in item.verdict)
    requireFit("An effect's result", item.verdict.result);
  if (item.type === "call_ended") requireFit("A call's details", item.details, limits.detailsBytes);
}
