/**
 * An effect that fails with a time-out or a broken connection may have happened all the same. This is an ambiguous
 * failure. The step may catch the error and ask for the same thing under a new key, which could do it twice.
 *
 * The error stays in the journal, so that a replay takes the same path. The failed effect also keeps a fingerprint of
 * what it asked for. The gate treats a later effect with that fingerprint as a repeat of this first attempt, and holds
 * it until `reconcile` or a person says whether the first attempt happened. If it did, the repeat gets its result
 * without being carried out. If it did not, the repeat goes ahead under the first attempt's idempotency key.
 */
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { type Answer, ambiguityOf, type Encoded } from "@/sdk/src/protocol";
import type { ItemOf } from "./batch-item";
import { Refusal } from "./batch-item";
import type { RunDraft } from "./draft";
import { derivedId, idempotencyKeyOf } from "./ids";
import { aboutOperation, addToJournal, nameOf } from "./journal";

/** Equal for two effects of one run with the same name and the same details, in whatever order their fields come. */
export function fingerprintOf(runId: string, { kind, key, label, details }: ItemOf<"effect_intent">): string | null {
  return kind === "effect" ? fingerprintOfDetails(runId, label ?? key, details) : null;
}

export function fingerprintOfDetails(runId: string, name: string, details: Encoded | undefined): string | null {
  if (details === undefined) return null;
  return derivedId("fingerprint", runId, name, JSON.stringify(parsed(details, withSortedFields) ?? details));
}

function withSortedFields(_name: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The server stores what a worker sends without decoding it, so it may not be JSON at all. */
function parsed(encoded: Encoded, reviver?: (name: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(encoded, reviver);
  } catch {
    return undefined;
  }
}

/**
 * Why a failed effect may have happened anyway, or undefined if its outcome is certain. A worker normally says so
 * itself. For one that does not, such as a worker of version 0.1.0, the server judges the stored error.
 */
function causeOfDoubt({ outcome, notPerformed, maybePerformed }: ItemOf<"effect_ended">): string | undefined {
  if ("value" in outcome || notPerformed) return undefined;
  return maybePerformed ?? ambiguityOf(parsed(outcome.error));
}

/** Marks the effect as ambiguous if its error leaves that open. Call this after the effect's end is in the journal. */
export function noteAmbiguity(draft: RunDraft, effect: OperationRecord, end: ItemOf<"effect_ended">): void {
  const cause = effect.kind === "effect" ? causeOfDoubt(end) : undefined;
  // A definite error on this attempt does not show that the earlier attempts did nothing. An idempotent effect
  // therefore keeps its fingerprint, so that the next repeat is sent under the same idempotency key.
  const followsAttempt = effect.borrowedKey !== null || effect.attempts > 1;
  const passesKeyOn = effect.idempotent && followsAttempt && "error" in end.outcome;
  if (cause === undefined && !passesKeyOn) {
    draft.changeOperation(effect, { fingerprint: null });
    return;
  }
  markAmbiguous(draft, effect, `${cause}, so it may have happened.`);
}

/** An idempotent effect is safe to repeat, so it is never unknown. Its repeat must still be recognised. */
export function markAmbiguous(draft: RunDraft, effect: OperationRecord, note: string): void {
  if (effect.fingerprint !== null) draft.run.hasAmbiguousFailures = true;
  if (effect.idempotent) return;
  draft.changeOperation(effect, { ambiguous: true, note });
  draft.record("effect.unknown", { ...aboutOperation(effect), cause: note });
}

/** The ambiguous failure that an effect with this fingerprint would repeat. One that nobody has settled comes first. */
export function firstAttemptOf(draft: RunDraft, fingerprint: string | null): OperationRecord | undefined {
  if (fingerprint === null) return undefined;
  const firsts = draft.operationsThatAre("failed").filter((effect) => effect.fingerprint === fingerprint);
  return firsts.find(({ ambiguous }) => ambiguous) ?? firsts.find(({ happened }) => happened) ?? firsts[0];
}

/** Effects that are held at the gate until their first attempt is settled. */
export function waitingRepeats(draft: RunDraft): OperationRecord[] {
  return draft.operationsThatAre("held").filter(({ repeatOf }) => repeatOf !== null);
}

/**
 * Records whether an ambiguous failure happened. `result` is null if it did not. The journal keeps the error, because
 * the step has already seen that error and acted on it.
 */
export function settleAmbiguity(draft: RunDraft, effect: OperationRecord, result: Encoded | null, note: string): void {
  if (result !== null) draft.changes.payloads.set(payloadNames.foundResult(effect.id), result);
  draft.changeOperation(effect, { ambiguous: false, happened: result !== null, note });
  const repeats = waitingRepeats(draft).filter(({ repeatOf }) => repeatOf === effect.id);
  stopWaitingFor(draft, effect);
  if (result === null || !repeats[0]) return;
  // Answer the waiting repeat at once. If it stayed at the gate, the dashboard would show it as an effect that the
  // resume is about to carry out.
  if (!draft.run.session) answerFromFirst(draft, repeats[0], effect);
  // An attached agent may have given any of these up, and tried again under a new key. So they are all answered, and
  // none takes the first attempt's place until the agent has heard its answer.
  else for (const repeat of repeats) giveFoundResult(draft, repeat, effect);
}

export function stopWaitingFor(draft: RunDraft, first: OperationRecord): void {
  for (const repeat of waitingRepeats(draft).filter(({ repeatOf }) => repeatOf === first.id))
    draft.changeOperation(repeat, { repeatOf: null, reconcileAt: null, note: null });
}

/** The result of an ambiguous failure that `reconcile` or a person found to have happened. */
export function foundResultOf(draft: RunDraft, effect: OperationRecord): Encoded {
  const result = draft.payload(payloadNames.foundResult(effect.id));
  if (result === undefined) throw new Refusal(`The result that was recorded for "${nameOf(effect)}" is damaged.`);
  return result;
}

/** Only one repeat takes the first attempt's place. An equal effect that was held beside it is new work, with its own key. */
export function takePlaceOf(draft: RunDraft, first: OperationRecord, repeat: OperationRecord): void {
  draft.changeOperation(first, { fingerprint: null });
  const key = idempotencyKeyOf(first);
  for (const other of draft.operationsThatAre("held")) {
    if (other !== repeat && other.attempts === 0 && other.borrowedKey === key)
      draft.changeOperation(other, { borrowedKey: null });
  }
}

/** The first attempt did happen, so the repeat gets its result. An equal effect after that is new work. */
export function answerFromFirst(draft: RunDraft, repeat: OperationRecord, first: OperationRecord): Answer {
  const answer = giveFoundResult(draft, repeat, first);
  takePlaceOf(draft, first, repeat);
  return answer;
}

function giveFoundResult(draft: RunDraft, repeat: OperationRecord, first: OperationRecord): Answer {
  const note = "Not carried out again: it repeats an effect that was found to have happened.";
  const answer = addToJournal(draft, repeat, { value: foundResultOf(draft, first) }, { note, fingerprint: null });
  draft.run.journalEffects += 1;
  draft.record("operation.ended", { ...aboutOperation(repeat), status: "succeeded", durationMs: 0, duplicate: true });
  return answer;
}
