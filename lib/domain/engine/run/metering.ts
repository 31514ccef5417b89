/** Tells the watch of a run's operations, and keeps the trail in which it finds loops. */
import { POLLING_AFTER_MS } from "@/lib/contract/engine/codes";
import type { EventData } from "@/lib/contract/engine/events";
import { meterOf, type Trail } from "@/lib/domain/engine/model/meter";
import type { OperationRecord, RunRecord } from "@/lib/domain/engine/model/records";
import { priced } from "@/lib/domain/engine/model/usage";
import { breakTrail, extendTrail, type FoundLoop, loopIn } from "@/lib/domain/engine/rules/loops";
import type { Loop, TokenUsage } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { derivedId } from "./ids";

/** The end of a hash is as good as any other part of it, and the run's row is written at every step. */
const shortened = (hash: string): string => hash.slice(-12);

function setTrail(run: RunRecord, trail: Trail | undefined): void {
  if (trail) run.meter = { ...meterOf(run), trail };
}

function recorded(loop: FoundLoop | undefined): { loop?: Loop } {
  return loop ? { loop: { names: loop.names, times: loop.times } } : {};
}

/**
 * Wrap it around whatever meters an operation and records it. The trips that it causes then follow it on the run's
 * record.
 */
export function recordingTrips<Result>(draft: RunDraft, meterAndRecord: () => Result): Result {
  const { trips } = draft.watch;
  const known = trips.length;
  const result = meterAndRecord();
  for (const { id, ruleId, ruleName, when, mode, evidence } of trips.slice(known))
    draft.record("rule.tripped", { tripId: id, ruleId, ruleName, when, mode, evidence });
  return result;
}

type Judged = { heldBy: string } | Pick<EventData["operation.started"], "again" | "loop">;

/**
 * Judges an effect that nothing else holds, and counts it unless a trip does. An effect is counted once, however often
 * it is tried. Equal effects are a loop whatever they return, because each of them changes the world.
 */
export function meterEffect(
  draft: RunDraft,
  effect: OperationRecord,
  name: string,
  fingerprint: string | null,
): Judged {
  const { run, watch, now } = draft;
  if (effect.kind !== "effect") return {};
  if (effect.counted || effect.attempts > 0) {
    const heldBy = watch.tripHolding(run, name);
    return heldBy ? { heldBy } : { again: true };
  }
  const before = meterOf(run).trail;
  const trail = fingerprint === null ? breakTrail(before) : extendTrail(before, name, shortened(fingerprint));
  const loop = loopIn(trail);
  const heldBy = watch.ask(run, now, name, loop);
  if (heldBy) return { heldBy };
  effect.counted = true;
  setTrail(run, trail);
  return recorded(loop);
}

/** What the agent said of an operation at its end. */
export interface EndFacts {
  usage?: TokenUsage | undefined;
  model?: string | undefined;
  /** For a tool call with details: equal for two that asked the same and got the same. */
  fingerprint?: string | undefined;
  pollingAfterMs?: number | undefined;
}

/** Gives what the event of the operation's end is to say of it. */
export function meterEnd(
  draft: RunDraft,
  operation: OperationRecord,
  name: string,
  { model, fingerprint, pollingAfterMs = POLLING_AFTER_MS, ...reported }: EndFacts,
): Pick<EventData["operation.ended"], "usage" | "model" | "loop"> {
  const { run, watch, now } = draft;
  const { kind, status } = operation;
  if (status !== "succeeded" && status !== "failed") return {};
  if (kind === "sleep" || kind === "receive" || kind === "join") noteWait(run);
  if (kind !== "call" && kind !== "effect") return {};
  const usage = reported.usage && priced(reported.usage, watch.setting.prices.get(model ?? name));
  const loop = fingerprint === undefined ? undefined : traceCall(draft, operation, name, fingerprint, pollingAfterMs);
  watch.ended(run, now, { kind, name, hasFailed: status === "failed", usage, model }, loop);
  return { ...(usage && { usage }), ...(model !== undefined && { model }), ...recorded(loop) };
}

/** For an effect whose end has been counted already, as unknown. Gives what the event of its verdict is to say of it. */
export function meterLateUsage(
  draft: RunDraft,
  name: string,
  { model, ...reported }: Pick<EndFacts, "usage" | "model">,
): Pick<EventData["effect.resolved"], "usage" | "model"> {
  const { run, watch, now } = draft;
  if (!reported.usage) return {};
  const usage = priced(reported.usage, watch.setting.prices.get(model ?? name));
  const end = { kind: "effect", name, hasFailed: false, isLate: true, usage, model } as const;
  watch.ended(run, now, end, undefined);
  return { usage, ...(model !== undefined && { model }) };
}

function noteWait(run: RunRecord): void {
  const meter = meterOf(run);
  if (meter.trail) run.meter = { ...meter, waits: (meter.waits ?? 0) + 1 };
}

/** A message or a child's result is news, so what the run does next is an answer to it, and no repeat. */
export function noteNews({ run }: RunDraft): void {
  setTrail(run, breakTrail(meterOf(run).trail));
}

function traceCall(
  { run, now }: RunDraft,
  call: OperationRecord,
  name: string,
  fingerprint: string,
  pollingAfterMs: number,
): FoundLoop | undefined {
  const idleMs = Math.max((call.startedAt ?? now) - (meterOf(run).lastEndAt ?? now), 0);
  if (idleMs >= pollingAfterMs) noteWait(run);
  const { trail, waits = 0 } = meterOf(run);
  setTrail(run, extendTrail(trail, name, shortened(derivedId(fingerprint, waits))));
  return loopIn(meterOf(run).trail);
}
