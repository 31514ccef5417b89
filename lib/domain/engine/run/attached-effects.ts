/**
 * What time, holds and operators do to an attached run. It has no worker, so its admitted effects are all that a pause
 * can wait for, and each has a time by which its end is due. What the agent itself asks for is in `session/`.
 */
import { sessionLimits } from "@/lib/contract/engine/codes";
import { allowingForOutage } from "@/lib/domain/engine/model/outages";
import type { OperationRecord, PauseRecord, SessionRecord } from "@/lib/domain/engine/model/records";
import { type ActorRef, encode, type PauseOutcome } from "@/sdk/src/protocol";
import { markAmbiguous, waitingRepeats } from "./ambiguous-failures";
import type { RunDraft } from "./draft";
import { addToJournal, drop, effectsInFlight, isAtWork, nameOf, recordEnd } from "./journal";
import type { EndFacts } from "./metering";

/** Does nothing to a run that is not attached. */
export function changeSession({ run }: RunDraft, change: Partial<SessionRecord>): void {
  if (run.session) run.session = { ...run.session, ...change };
}

/**
 * Makes an open effect unknown. The agent goes on without waiting for a verdict, just as a step that has caught a
 * time-out does, so this is stored as an ambiguous failure: it puts a stop in doubt, and holds only its own repeats.
 */
export function giveUpOn(draft: RunDraft, effect: OperationRecord, cause: string, used?: EndFacts): void {
  addToJournal(draft, effect, { error: encode({ name: "UnknownOutcome", message: cause }) });
  recordEnd(draft, effect, used);
  markAmbiguous(draft, effect, cause);
}

export function stopWaitingForEffects(draft: RunDraft, cause: string, outcome: PauseOutcome): void {
  for (const effect of effectsInFlight(draft)) giveUpOn(draft, effect, cause);
  if (draft.openPause) draft.changePause(draft.openPause, { outcome });
}

/** An effect that began before the server's outage may have ended during it, so its report gets time to arrive. */
function expiryOf({ serverBackAt }: RunDraft, { admission, startedAt }: OperationRecord): number | null {
  return admission && allowingForOutage(admission.expiresAt, startedAt ?? 0, serverBackAt);
}

export function expireEffects(draft: RunDraft): void {
  for (const effect of effectsInFlight(draft)) {
    const expiry = expiryOf(draft, effect);
    if (expiry !== null && expiry <= draft.now) giveUpOn(draft, effect, "Its end was not reported in time.");
  }
}

/**
 * Ends the drain of an attached run's pause if it can end, and says whether it has. A release opens the gate at once, and
 * does not wait for an effect whose end may never be reported. Such a pause has not stopped anything, so it is not clean.
 */
export function endDrain(draft: RunDraft, pause: PauseRecord): boolean {
  if (isAtWork(draft)) {
    if (!draft.isHeld) draft.changePause(pause, { outcome: "aborted" });
    return !draft.isHeld;
  }
  if (pause.drainedAt === null) {
    draft.changePause(pause, { drainedAt: draft.now });
    draft.record("pause.drained", { pauseId: pause.id, drainMs: draft.now - (pause.signalledAt ?? draft.now) }, pause);
  }
  return true;
}

/** Such a repeat does not block an attached run, so this count is all that shows that it needs a person. */
export function countWaitingRepeats(draft: RunDraft): void {
  if (!draft.run.session) return;
  const count = waitingRepeats(draft).length;
  if (count !== (draft.run.session.waitingRepeats ?? 0)) changeSession(draft, { waitingRepeats: count });
}

function isFree({ run, pause }: RunDraft): boolean {
  return run.session !== null && run.holdIds.length === 0 && run.blockers.length === 0 && pause?.releasedAt !== null;
}

/** An attached run's held effect runs only if its agent asks again, so one that it has given up must leave the list. */
function staleAt(draft: RunDraft): number | null {
  const hasAny = isFree(draft) && draft.operationsThatAre("held").some(({ repeatOf }) => repeatOf === null);
  const since = Math.max(draft.pause?.releasedAt ?? 0, draft.run.session?.heldByTripAt ?? 0);
  return hasAny ? since + sessionLimits.heldGraceMs : null;
}

export function dropStaleHeldEffects(draft: RunDraft): void {
  const at = staleAt(draft);
  if (at === null || at > draft.now) return;
  drop(
    draft,
    draft.operationsThatAre("held").filter(({ repeatOf }) => repeatOf === null),
  );
}

/**
 * When the run ends for its silence. A held run does not: the same key would then open a new run, which a hold on the
 * old one would not cover.
 */
export function silentAt(draft: RunDraft): number | null {
  const { run, pause, serverBackAt } = draft;
  if (!run.session || !isFree(draft) || isAtWork(draft)) return null;
  const { lastSeenAt, waitsUntil = 0, idleMs } = run.session;
  const idleAt = Math.max(lastSeenAt, waitsUntil, pause?.releasedAt ?? 0) + idleMs;
  return allowingForOutage(idleAt, lastSeenAt, serverBackAt);
}

export function sessionDeadlines(draft: RunDraft): (number | null)[] {
  if (!draft.run.session) return [];
  return [silentAt(draft), staleAt(draft), ...effectsInFlight(draft).map((effect) => expiryOf(draft, effect))];
}

/** A model that tries again does so under a new key, so the rejection is kept for the next equal request too. */
export function keepRejectionToTell(draft: RunDraft, effect: OperationRecord, reason: string, by: ActorRef): void {
  const { id: effectId, key, fingerprint } = effect;
  const untold = [
    ...(draft.run.session?.untoldRejections ?? []),
    { effectId, key, name: nameOf(effect), fingerprint, reason, by },
  ];
  changeSession(draft, { untoldRejections: untold.slice(-sessionLimits.heldEffects) });
}
