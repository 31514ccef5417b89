import { budgetStartOf } from "@/lib/domain/engine/model/budget";
import { type HoldRecord, openOperationStatuses } from "@/lib/domain/engine/model/records";
import { holdsCovering } from "@/lib/domain/engine/model/scope";
import type { RunDraft } from "./draft";
import { nameOf } from "./journal";
import { beginPause } from "./pause";

const isDrillHold = ({ source }: Pick<HoldRecord, "source">): boolean => source === "drill";

/** Whether an effect of this name waits at the gate, is in flight, or may still land. */
export function hasOpenEffect({ operations }: RunDraft, name: string): boolean {
  return [...operations.values()].some(
    (operation) =>
      operation.kind === "effect" &&
      nameOf(operation) === name &&
      (operation.ambiguous || openOperationStatuses.some((status) => status === operation.status)),
  );
}

/** An effect that the run is known to be at, although the draft's operations may not show it. */
export interface Reached {
  effect: string;
  /** The run has only now come to it, so its budget starts now, and not at the request for the hold. */
  isAsking: boolean;
}

/** Brings the run in line with the standing holds, and begins a pause if one now holds it. */
export function followHolds(draft: RunDraft, reached?: Reached): void {
  const { run, world, now, settings } = draft;
  if (run.finishedAt !== null) return;
  const covering = holdsCovering(world.holds, run, (name) => name === reached?.effect || hasOpenEffect(draft, name));
  const joined = covering.filter((hold) => !run.holdIds.includes(hold.id));
  run.holdIds = covering.map((hold) => hold.id);
  run.releasedHoldIds = run.releasedHoldIds.filter((id) => world.holds.some((hold) => hold.id === id));

  if (joined.length > 0 || covering.length === 0 || (run.advanceUntil ?? now) <= now) run.advanceUntil = null;

  const hold = joined[0] ?? covering[0];
  const isStopping = draft.pause !== null && draft.pause.releasedAt === null;
  if (hold && draft.isHeld && !isStopping) {
    // The budget counts from the request for the hold, however long the hold took to commit and to reach this run.
    const isFromHold = joined.length > 0 && !hold.synced && !reached?.isAsking;
    const times = isFromHold ? { requestedAt: budgetStartOf(hold), heldAt: hold.createdAt } : { requestedAt: now };
    // An aborted effect may land after the stop, and a drill must never cause that.
    const overrun = covering.every(isDrillHold) ? "wait" : settings.overrun;
    beginPause(draft, { cause: "hold", holdId: hold.id, overrun, ...times });
    draft.signalOwner({ type: "pause" });
  }
  // If a drill's hold began this pause and a real hold has joined it, the agent's own setting to abort applies again.
  if (draft.openPause?.overrun === "wait" && settings.overrun === "abort" && !joined.every(isDrillHold))
    draft.changePause(draft.openPause, { overrun: "abort" });
  for (const { id } of joined) addMember(draft, id);
}

export function addMember({ run, changes, now }: RunDraft, holdId: string): void {
  changes.holdMembers.push({ holdId, runId: run.id, pauseId: run.pauseId, joinedAt: now });
}

export function endAdvance(draft: RunDraft): void {
  if (draft.run.advanceUntil === null) return;
  draft.run.advanceUntil = null;
  followHolds(draft);
}
