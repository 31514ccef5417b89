/**
 * The one place that says which commands a run allows, and why not the others. Pages offer what it offers, the command
 * line advises it, and the services refuse what it refuses.
 */
import type { Recovery } from "@/lib/contract/engine/run-parts";
import { shortId } from "@/lib/domain/shared/format";
import { type BlockerCode, isFinished, type RunStatus, type RunSummary } from "@/sdk/src/protocol";
import { futile, offered, refused, type Way } from "./way";

/**
 * A run's summary, and as much of its recovery as the caller has. A missing fact never takes a way out of the answer, so
 * a list of runs can ask with their summaries alone.
 */
export type RunSituation = RunSummary & Partial<Recovery>;

export const runCommands = [
  "pause",
  "resume",
  "advance",
  "sendMessage",
  "abortEffects",
  "retry",
  "rewind",
  "acceptRestore",
  "kill",
] as const;

export type RunCommand = (typeof runCommands)[number];

/** The commands that can clear each blocker. An unknown effect is settled on the effect, and not by one of these. */
const repairsOf: Record<BlockerCode, readonly RunCommand[]> = {
  effect_unknown: [],
  version_unsupported: ["rewind"],
  journal_mismatch: ["retry", "rewind"],
  checkpoint_invalid: ["retry", "rewind"],
  lease_lost: ["retry"],
  resume_failed: ["retry", "rewind"],
  write_refused: ["retry", "rewind"],
  restored: ["acceptRestore"],
};

export function isRepairedBy(command: RunCommand, code: BlockerCode): boolean {
  // A newer server may know more codes than this one does.
  return repairsOf[code]?.includes(command) ?? command === "retry";
}

export const REJECTION_MESSAGE = "An operator rejected this effect";

/** Agents that wrap an error usually keep its message, so this looks there as well as at the name. */
export function failedOnRejection({ status, error }: Pick<RunSummary, "status" | "error">): boolean {
  return status === "failed" && (error?.name === "EffectRejectedError" || !!error?.message.includes(REJECTION_MESSAGE));
}

/** A failed run can be retried, unless it has been erased. */
export function isOverForGood({ status, erasedAt }: { status: RunStatus; erasedAt: string | number | null }): boolean {
  return status === "completed" || status === "killed" || erasedAt !== null;
}

const ERASED = "The run's payloads have been erased, so it cannot go on.";

const hasEnded = ({ status }: RunSummary): string => `The run has already ended: it is ${status}.`;

function pause(run: RunSituation): Way {
  if (isFinished(run.status)) return futile(hasEnded(run));
  return run.hasOwnHold && !run.advancing ? futile("It already has a hold of its own.") : offered;
}

function resume(run: RunSituation): Way {
  if (run.holdIds.length === 0) return futile("No hold covers this run.");
  if (!run.heldWithRunId) return offered;
  return refused(`It is held with the run ${shortId(run.heldWithRunId)}. Resume that run, and this one goes with it.`);
}

const stuckWords: Record<NonNullable<Recovery["stuckAt"]>, string> = {
  message: "It is waiting for a message, and its inbox is empty.",
  child: "It is waiting for a child run that has not finished.",
  sleep: "It is asleep, and its clock stands still while it is paused.",
};

function advance(run: RunSituation): Way {
  if (run.status !== "paused" || run.holdIds.length === 0)
    return refused(`Only a paused run can be advanced, and this one is ${run.status}.`);
  if (run.heldEffects > 0) return futile("It has already reached its next effect.");
  if (run.unloadable) return futile(run.unloadable);
  return run.stuckAt ? futile(stuckWords[run.stuckAt]) : offered;
}

function sendMessage({ status }: RunSituation): Way {
  return isFinished(status) ? refused(`The run is ${status}, so it would never read this.`) : offered;
}

function abortEffects({ status, inFlight }: RunSituation): Way {
  if (status !== "pausing") return futile("Only the effects of a run that is pausing can be aborted.");
  return inFlight.some(({ kind }) => kind === "effect") ? offered : futile("No effect is in flight to abort.");
}

/** A retry replays the journal, so the step meets the same error unless its cause or the agent's code has changed. */
function retryAfterFailure(run: RunSituation): Way {
  const child = run.failedOnChild;
  if (run.hasNewWorker !== false) return offered;
  if (failedOnRejection(run)) return futile("The rejection stands, so with the same code a retry fails again.");
  if (child?.status === "killed") return futile("Its child was killed, so with the same code a retry fails again.");
  return child?.status === "failed" ? futile(`Retry its child ${shortId(child.id)} first.`) : offered;
}

function retry(run: RunSituation): Way {
  const { status, blockers } = run;
  if (run.erasedAt) return refused(ERASED);
  if (status === "failed") return retryAfterFailure(run);
  if (status !== "blocked") return refused(`Only a failed or blocked run can be retried, and this one is ${status}.`);
  if (run.canReconcileAgain || blockers.some(({ code }) => isRepairedBy("retry", code))) return offered;
  return refused(`A retry would not help. ${blockers[0]?.message}`);
}

function rewind(run: RunSituation): Way {
  const { status, blockers } = run;
  if (run.erasedAt) return refused(ERASED);
  if (status !== "paused" && status !== "blocked" && status !== "failed")
    return refused(`Only a paused, blocked or failed run can go back, and this one is ${status}.`);
  if (run.unknownEffects) return refused("Say whether its unknown effects happened before going back.");
  if (status === "blocked" && !blockers.some(({ code }) => isRepairedBy("rewind", code)))
    return futile("Going back would not clear what blocks it.");
  if (run.trimmed && rewindTargetOf(run) === "input")
    return futile("It would have to start again from its input, and that part of its history has been trimmed.");
  const childStatus = run.failedOnChild?.status;
  return childStatus === "failed" || childStatus === "killed"
    ? futile(`Going back finds the same child, which is ${childStatus}.`)
    : offered;
}

function acceptRestore({ blockers }: RunSituation): Way {
  return blockers.some(({ code }) => code === "restored") ? offered : futile("It is not blocked by a restore.");
}

function kill(run: RunSituation): Way {
  return isFinished(run.status) ? refused(hasEnded(run)) : offered;
}

/** An attached run has no state, journal or inbox for these to work on. */
const waysOfAttached: Partial<Record<RunCommand, Way>> = {
  advance: refused(
    "An attached run cannot be advanced: its next effect is the first thing that Pausepoint sees of it.",
  ),
  sendMessage: refused("An attached run has no inbox, so it would never read this."),
  retry: refused("An attached run cannot be retried: Pausepoint does not run its agent."),
  rewind: refused("An attached run has no checkpoint to go back to."),
};

export function waysOfRun(run: RunSituation): Record<RunCommand, Way> {
  return {
    pause: pause(run),
    resume: resume(run),
    advance: advance(run),
    sendMessage: sendMessage(run),
    abortEffects: abortEffects(run),
    retry: retry(run),
    rewind: rewind(run),
    acceptRestore: acceptRestore(run),
    kill: kill(run),
    ...(run.kind === "attached" && waysOfAttached),
  };
}

/**
 * Where going back should take the run: to its `current` checkpoint, which only discards the journal, to the `previous`
 * one, or to its `input`, which every version can load.
 */
export function rewindTargetOf(run: RunSituation): "current" | "previous" | "input" {
  const has = (code: BlockerCode): boolean => run.blockers.some((blocker) => blocker.code === code);
  if (has("version_unsupported") && run.loadsWithoutJournal === false) return "input";
  if (has("checkpoint_invalid")) return "previous";
  return has("version_unsupported") || has("journal_mismatch") || failedOnRejection(run) ? "current" : "previous";
}
