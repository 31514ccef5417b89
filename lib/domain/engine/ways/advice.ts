/** What to do next about a run, in words that suit both its page and the command line. */
import { plural, shortId } from "@/lib/domain/shared/format";
import type { Effect } from "@/sdk/src/protocol";
import { failedOnRejection, type RunSituation, waysOfRun } from "./run-ways";
import { isOffered } from "./way";

const TO_SETTLE = "Look in the other system, then say whether the effect happened.";
const UNDER_DRILL = "Only a drill holds it, and the drill will release it. Pause it yourself to keep it stopped.";

/** Undefined if the run needs nobody. A blocked run has none either, because each blocker carries its own advice. */
export function adviceFor(run: RunSituation): string | undefined {
  if (run.session) return forAttached(run);
  if (run.status === "failed") return afterFailure(run);
  if (run.status === "paused") return whilePaused(run);
  if (run.advancing) return undefined;
  if (run.status === "running" && run.waitingFor === "message") return "It goes on when it is sent one.";
  if (!run.overdue) return undefined;
  if (run.status !== "pausing") return "Start a worker, or put a drained one back.";
  return isOffered(waysOfRun(run).abortEffects)
    ? "Keep waiting, abort its effects, or kill it."
    : "Keep waiting, or kill it.";
}

function forAttached({ status, session, overdue, doubts, heldByDrill, heldEffects }: RunSituation): string | undefined {
  if (status === "pausing") return overdue ? "Keep waiting, stop waiting for its effects, or kill it." : undefined;
  if (session?.waitingRepeats || doubts.some(({ kind }) => kind === "unknown_effect")) return TO_SETTLE;
  if (status !== "paused") return undefined;
  if (heldByDrill) return UNDER_DRILL;
  return heldEffects > 0
    ? `Look at the ${heldEffects === 1 ? "effect" : "effects"} held at its gate first: ${heldEffects === 1 ? "it" : "they"} may run as soon as you resume.`
    : "Resume it to let it use its tools again.";
}

function afterFailure(run: RunSituation): string {
  const { retry, rewind } = waysOfRun(run);
  if (retry.is === "refused") return retry.why;
  if (failedOnRejection(run)) {
    const withNewCode = isOffered(retry)
      ? "Retry only if its code has been changed to catch the error."
      : `${retry.why} You can retry once a worker has started with code that catches the error.`;
    return `It did not catch the error of a rejected effect. ${rewind.why ?? "Begin the step again, and it decides afresh."} ${withNewCode}`;
  }
  const child = run.failedOnChild;
  if (child?.status === "failed") return `Its child ${shortId(child.id)} failed. Retry that child, and then this run.`;
  if (child?.status === "killed")
    return `Its child ${shortId(child.id)} was killed. Start a new run, or deploy code that catches the error and then retry.`;
  return child
    ? "Its child has been retried, so retry this run too."
    : "Fix the cause, then retry. Finished work is kept.";
}

function whilePaused(run: RunSituation): string {
  const { advance, resume } = waysOfRun(run);
  if (run.doubts.some(({ kind }) => kind === "unknown_effect")) return TO_SETTLE;
  if (run.heldByDrill) return UNDER_DRILL;
  if (run.heldEffects > 0)
    return `Look at the ${run.heldEffects === 1 ? "effect" : "effects"} held at its gate before you resume. ${resume.why ?? ""}`.trim();
  if (isOffered(advance)) {
    return isOffered(resume)
      ? "Resume it, or advance it to see its next effect before that happens."
      : `${resume.why} Or advance it to see its next effect.`;
  }
  const toGoOn = resume.why ?? "Resume it to let it go on.";
  if (run.stuckAt === "message") return `${advance.why} Send it one, then advance or resume it.`;
  return run.stuckAt ? `${advance.why} ${toGoOn}` : toGoOn;
}

const pastRejections = {
  caught: "The last time that one of its effects was rejected, this version of the agent caught the error and went on.",
  failed: "The last time that one of its effects was rejected, this version of the agent did not catch the error.",
  unknown: "There is no record of how this version of the agent takes a rejection.",
};

/** What rejecting this held effect will do to an attached run. */
export function foreseeAttachedRejection({ repeatOf }: Pick<Effect, "repeatOf">): string {
  const first = repeatOf ? " Its first attempt stays unknown until you settle that." : "";
  return `The effect is not carried out. The agent is told once, with your reason. If it then makes a new, equal request, an open gate admits it.${first}`;
}

/** What rejecting this held effect will do to a worker's run. */
export function foreseeRejection(run: RunSituation, effect: Pick<Effect, "step" | "repeatOf">) {
  const when = run.holdIds.length > 0 ? "When you resume or advance the run" : "As soon as the run goes on";
  const others = run.heldEffects - 1;
  const made = run.journalEffects ?? 0;
  const sentences = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join(" ");
  return {
    atOnce: sentences(
      `The effect is not carried out. ${when}, step ${effect.step} gets an EffectRejectedError with your reason.`,
      effect.repeatOf && "Its first attempt stays unknown until you settle that.",
      others > 0 && `${plural(others, "other held effect")} may still be carried out.`,
    ),
    ifCaught: "The run goes on as its code decides. If it asks for a correction, send it a message.",
    ifNotCaught: sentences(
      "The run fails, and is not tried again. That may count against the agent's trust as a failed resume.",
      "Retry would meet the same rejection.",
      run.parentId && "Its parent gets that failure as an error, if it waits for this run.",
      `The way on is then to begin step ${effect.step} again, which may ask for this effect anew.`,
      made > 0 && `That would repeat ${plural(made, "other effect")} of the step.`,
    ),
    record: pastRejections[run.lastRejection ?? "unknown"],
  };
}
