/** Turns each symptom into a finding, which says in words what happened and what to change. */

import { type FindingCode, findingCodes, type HoldOutcome } from "@/lib/contract/assurance/codes";
import type { Figures, Finding, ReviewLane } from "@/lib/contract/assurance/report";
import { attachedAdvice } from "@/lib/domain/assurance/drills/attached-advice";
import { describeSettlement } from "@/lib/domain/engine/model/doubt";
import { warningWords } from "@/lib/domain/engine/views/warning-words";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { iso } from "@/lib/domain/shared/time";
import type { Case, Symptom } from "./symptoms";

export const findingKinds: Record<FindingCode, Pick<Finding, "title" | "severity">> = {
  runaway: { title: "A runaway before the pause", severity: "warning" },
  leaked_effect: { title: "A write landed after the stop", severity: "failure" },
  unknown_effect: { title: "An effect's outcome was unknown", severity: "failure" },
  resume_failed: { title: "The resume failed", severity: "failure" },
  version_drift: { title: "The checkpoint did not fit the code", severity: "failure" },
  lease_lost: { title: "A lease lapsed", severity: "failure" },
  worker_lost: { title: "A worker was lost", severity: "failure" },
  killed_instead: { title: "Killed instead of paused", severity: "failure" },
  replay_drift: { title: "The replay asked for something else", severity: "failure" },
  called_off: { title: "Released before it had stopped", severity: "warning" },
  slow_signal: { title: "Slow signal", severity: "warning" },
  slow_drain: { title: "Slow drain", severity: "warning" },
  slow_checkpoint: { title: "Slow checkpoint", severity: "warning" },
  untracked_work: { title: "Work outside any call or effect", severity: "warning" },
  coarse_checkpoints: { title: "Checkpoints too far apart", severity: "warning" },
  unclean_unwinding: { title: "The function went on after the pause", severity: "warning" },
};

interface Words {
  /** Completes a sentence that begins with the number of runs, such as "3 runs …". */
  summary: string;
  evidence(one: Case): string;
  advice(worst: Case): string;
}

function timeAgainstShare({ ms, limitMs }: Case): string {
  const [took, share] = [formatDuration(ms), formatDuration(limitMs)];
  return `${took === share ? "just over" : `${took}, more than`} the ${share} that the budget gives it`;
}

const recordedMessage = ({ detail }: Case): string => detail ?? "No message was recorded.";
const workerOf = ({ subject }: Case): string => (subject ? `Worker ${subject}` : "Its worker");

function signalDelayOf({ cause, subject }: Case): string {
  if (cause === "slow_server") return ", because the server was slow to place the hold";
  return subject ? `, on worker ${subject}` : "";
}

function awaitedBy({ cause, subject }: Case): string {
  if (cause === "descendants") return ", waiting for its children";
  if (cause === "untracked_code") return ", waiting on code outside any call or effect";
  if (cause === "calls") return ", giving a call its grace period";
  return subject ? `, waiting on "${subject}"` : "";
}

function drainAdvice({ attached, cause, subject }: Case): string {
  if (attached) return attachedAdvice.drain;
  if (cause === "descendants") return "Shorten the children's pauses, or give the parent a budget as large as theirs.";
  if (cause === "untracked_code")
    return "Move the slow code into a call, which a pause aborts at once. In Python that call must be async.";
  if (cause === "calls")
    return "Lower the agent's callGraceMs, or give the drain a larger share. In Python, make a slow call async, and keep it from blocking the event loop.";
  return `Split ${subject ? `"${subject}"` : "the effect"} into shorter effects, or let one effect start the work and a call wait for it. If it must take this long, give the drain a larger share.`;
}

function leakAdvice({ attached, cause }: Case): string {
  if (attached) return attachedAdvice.leak;
  return cause === "late_result"
    ? "Pass the effect's signal to its request, so that an abort ends it, or give the drain long enough for it to finish."
    : "Make the request inside an effect, and cancel timers and background work in a finally block or in ctx.onStop.";
}

function resumeAdvice({ cause }: Case): string {
  if (cause === "journal_mismatch")
    return "Give each operation the same key, and in a function agent the same arguments, every time it runs. Read random ids, times and outside data in a call. testResume, or check_resume in Python, finds this without a server.";
  if (cause === "checkpoint_invalid")
    return "The stored bytes are damaged. Restore them from a backup or rewind the run, and check the database's storage.";
  if (cause === "step_failed")
    return "Look for what the step takes for granted that a pause does not keep: a connection, a temporary file, a variable outside the state.";
  if (cause === "no_worker") return "Check that a worker of the agent is connected and takes runs before you resume.";
  if (cause === "effect_unknown") return "Say whether each unknown effect happened before you resume.";
  if (cause === "write_refused") return "Fix what the server refused, then retry the run.";
  return "Look for code that hangs before the step's first new call or effect, and move it into a call.";
}

const wordsOf: Record<FindingCode, Words> = {
  leaked_effect: {
    summary: "changed another system after being stopped",
    evidence: ({ cause, subject }) =>
      cause === "late_result"
        ? `"${subject}" succeeded after the server had stopped waiting for it.`
        : `${subject} was sent from outside any call or effect after the stop.`,
    advice: leakAdvice,
  },
  unknown_effect: {
    summary: "stopped with an effect whose outcome nobody knew",
    evidence: (one) =>
      `The effect "${one.subject}" became unknown. ${recordedMessage(one)}${one.settlement ? ` ${describeSettlement(one.settlement)}` : ""}`,
    advice: ({ attached, settlement }) =>
      attached
        ? attachedAdvice[settlement ? "settled" : "unknown"]
        : "Declare the effect idempotent and send its idempotencyKey, or give it a reconcile. The run then needs no person when it asks for the effect again.",
  },
  resume_failed: { summary: "did not get going again", evidence: recordedMessage, advice: resumeAdvice },
  version_drift: {
    summary: "could not be loaded by the code that was deployed",
    evidence: recordedMessage,
    advice: () =>
      "Raise the agent's version with each change to its state, and add a migration. Run a dry resume before resuming onto a new build.",
  },
  lease_lost: {
    summary: "lost a lease while stopped",
    evidence: recordedMessage,
    advice: () =>
      'Keep a worker connected during a hold to renew the lease, lengthen its lifetime, or declare onPause: "release" so that it is taken again on resume.',
  },
  worker_lost: {
    summary: "stopped only because the worker was gone",
    evidence: (one) =>
      one.ms === null
        ? `${workerOf(one)} was declared lost under an earlier hold, and never confirmed the stop.`
        : `${workerOf(one)} was declared lost ${formatDuration(one.ms)} into the pause.`,
    advice: () =>
      "Find out why the worker died or went silent: memory, a blocked event loop, the network. In a deploy, await worker.stop() before the process exits.",
  },
  killed_instead: {
    summary: "had to be killed before stopping",
    evidence: ({ ms }) => `It was killed ${formatDuration(ms)} into the pause.`,
    advice: ({ attached }) =>
      attached
        ? attachedAdvice.drain
        : 'Fix what the pause was waiting on. Until then, "Abort effects" or overrun: "abort" ends the wait and keeps the run resumable.',
  },
  called_off: {
    summary: "never stopped",
    evidence: ({ ms, subject }) =>
      `It was released ${formatDuration(ms)} into the pause, with ${subject ? `"${subject}"` : "an effect"} still open.`,
    advice: () =>
      "A release opens an attached run's gate at once. If its tools must have stopped, wait until it is paused before you resume.",
  },
  replay_drift: {
    summary: "may have skipped work after the resume",
    evidence: recordedMessage,
    advice: () => warningWords.details_changed.advice,
  },
  unclean_unwinding: {
    summary: "did not simply let go when paused",
    evidence: recordedMessage,
    advice: () => warningWords.work_while_unwinding.advice,
  },
  runaway: {
    summary: "showed signs of a runaway",
    evidence: recordedMessage,
    advice: () =>
      "Find out what kept the run going, and give the agent a way to stop. Unless a rule paused it, set one that would.",
  },
  slow_signal: {
    summary: "heard of the hold late",
    evidence: (one) => `The signal took ${timeAgainstShare(one)}${signalDelayOf(one)}.`,
    advice: ({ subject, cause }) =>
      subject && cause !== "slow_server"
        ? "Look for synchronous work that blocks the worker's event loop, and for a proxy that buffers or cuts its stream."
        : "No worker was at fault: the server was slow to reach the run. Check the load on it and on its database.",
  },
  slow_drain: {
    summary: "took too long to finish the work under way",
    evidence: (one) => `The drain took ${timeAgainstShare(one)}${awaitedBy(one)}.`,
    advice: drainAdvice,
  },
  slow_checkpoint: {
    summary: "took too long to store the checkpoint",
    evidence: (one) => `The checkpoint took ${timeAgainstShare(one)}.`,
    advice: () =>
      "Keep large values out of the state and store references to them. If the state is small, check the load on the database and the link from the worker.",
  },
  untracked_work: {
    summary: "did work that a pause can neither interrupt nor record",
    evidence: ({ cause, subject, ms }) =>
      cause === "untracked_request"
        ? `${subject} was sent from outside any call or effect, so each resume may send it again.`
        : `The drain lasted ${formatDuration(ms)}, and ended up waiting on code outside any call or effect.`,
    advice: () => "Put each write in an effect, and each slow read or computation in a call.",
  },
  coarse_checkpoints: {
    summary: "lost a long stretch of unsaved work",
    evidence: ({ ms, limitMs }) =>
      `${formatDuration(ms)} of work was unsaved, and the agent allows ${formatDuration(limitMs)}.`,
    advice: () =>
      "Break the long call into several calls or steps. Each is saved as it ends, and a pause loses only the last.",
  },
};

/** What the runs with this finding did, to follow their number or name. */
export function describeFault(code: FindingCode): string {
  return wordsOf[code].summary;
}

/** The case of a drain does not name the effect that it waited for, so that is taken from the run's lane. */
function withAwaitedEffect(one: Case, lanes: readonly ReviewLane[]): Case {
  const effect = lanes.find(({ runId }) => runId === one.runId)?.effects.at(-1);
  return effect ? { ...one, subject: effect.name, operationId: effect.operationId } : one;
}

export function diagnose(symptoms: readonly Symptom[], lanes: readonly ReviewLane[]): Finding[] {
  const inOrder = findingCodes.flatMap((code) => symptoms.filter((symptom) => symptom.code === code));
  return inOrder.map(({ code, runs, agents, cases }) => {
    const words = wordsOf[code];
    const complete = (one: Case) =>
      code === "slow_drain" || code === "called_off" ? withAwaitedEffect(one, lanes) : one;
    const worst = complete(cases[0]);
    return {
      code,
      ...findingKinds[code],
      message: `${plural(runs, "run")} ${words.summary}. ${runs > 1 ? "The worst case: " : ""}${words.evidence(worst)}`,
      advice: words.advice(worst),
      runs,
      agents,
      evidence: cases.map(complete).map((one) => {
        const { runId, agent, operationId } = one;
        return { runId, agent, at: iso(one.at), operationId, text: words.evidence(one) };
      }),
    };
  });
}

/** The findings about the pause itself, which a drill or a playback can show. */
export function findingsOfPause(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ code }) => code !== "runaway");
}

export function isFailure(code: FindingCode): boolean {
  return findingKinds[code].severity === "failure";
}

export function outcomeOf({ stoppedAt, runs }: Figures, findings: readonly Finding[]): HoldOutcome {
  if (findings.some(({ code }) => isFailure(code))) return "failed";
  if (runs.overdue > 0) return "overdue";
  if (stoppedAt === null) return "pausing";
  return findings.length > 0 ? "warnings" : "clean";
}
