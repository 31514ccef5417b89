import { drainWords } from "@/lib/domain/engine/timeline/event-words";
import { formatLoop } from "@/lib/domain/engine/usage/words";
import { attachedWords, describeSessionEnd, describeWaitingRepeats } from "@/lib/domain/engine/views/attached-words";
import { inStep } from "@/lib/domain/engine/views/step-words";
import { plural } from "@/lib/domain/shared/format";
import type { Pause, PauseOutcome, RunSummary } from "@/sdk/src/protocol";

/** The headline of a run's page: its state, the reason for it, and what to do next. */
export interface Answer {
  state: string;
  why: string;
  next?: string;
}

export const outcomeWords: Record<PauseOutcome, string> = {
  clean: "Clean",
  finished: "The run finished first",
  worker_lost: "Not clean: its worker was lost",
  aborted: "Not clean: effects were aborted",
  blocked: "Not clean: it stopped blocked",
  killed: "Not clean: it was killed",
};

const uncleanCauses: Partial<Record<PauseOutcome, string>> = {
  aborted: "Its effects were aborted, not drained. ",
  blocked: "It was blocked when it stopped. ",
};

const waitWords: Record<NonNullable<RunSummary["waitingFor"]>, Omit<Answer, "state">> = {
  sleep: { why: "It is asleep. A pause stops the sleep's clock." },
  message: { why: "It is waiting for a message." },
  child: { why: "It is waiting for a child run.", next: "Its children and their states are listed below." },
  retry: { why: "Its code threw, and it is waiting to try again." },
};

/** `advice` is what `adviceFor` says of the run. Without it, the answer can only point to other parts of the page. */
export function answerFor(run: RunSummary, advice?: string): Answer {
  return {
    ...(describeRepeating(run) ?? describeAttachedState(run) ?? describeState(run)),
    ...(advice && { next: advice }),
  };
}

/** A repeat that waits for a person's verdict is the more pressing, so that is said instead. */
function describeRepeating({ status, repeating, advancing, session }: RunSummary): Answer | undefined {
  if (status !== "running" || !repeating || advancing || session?.waitingRepeats) return undefined;
  return {
    state: "Running, and repeating itself",
    why: `It is doing the same thing over and over: ${formatLoop(repeating)}.`,
  };
}

/** Undefined for a worker's run. */
function describeAttachedState(run: RunSummary): Answer | undefined {
  const { session, status, doubts, pause } = run;
  if (!session) return undefined;
  switch (status) {
    case "pausing":
      return {
        state: run.overdue ? "Pausing, overdue" : "Pausing",
        why: "The gate admits no new effect. It is waiting for the agent to report the end of those in flight.",
      };
    case "paused":
      if (doubts.length === 0)
        return {
          state: pause?.clean === false ? "Tools paused, not clean" : "Tools paused",
          why: attachedWords.paused,
        };
      return {
        state: "Tools paused, in doubt",
        why: "No new effect can start, but an earlier one may still be going on. The agent may be running too, and it has no checkpoint.",
      };
    case "blocked":
      return { ...describeState(run), why: "The gate admits none of its effects. The agent may still be running." };
    case "completed":
      return { state: "Completed", why: describeSessionEnd(session.endedBy) };
    case "killed":
      return { state: "Killed", why: `${attachedWords.kill} ${attachedWords.keepStopped}` };
    default: {
      const repeats = describeWaitingRepeats(run);
      return repeats
        ? { state: "Running, with a repeat held", why: repeats }
        : { state: "Running", why: attachedWords.whatItIs };
    }
  }
}

function describeState(run: RunSummary): Answer {
  if (run.advancing && run.status !== "paused" && run.status !== "blocked") {
    return { state: "Advancing", why: "It goes as far as its next effect, which the gate will hold." };
  }
  switch (run.status) {
    case "queued":
      return {
        state: "Waiting for a worker",
        why: run.overdue?.cause ?? `It goes on as soon as a worker of ${run.agent} has room.`,
      };
    case "running":
      return {
        state: `Running step ${run.step}`,
        ...(run.waitingFor ? waitWords[run.waitingFor] : { why: workOf(run) }),
      };
    case "pausing":
      return pausingAnswer(run, run.pause);
    case "paused":
      return pausedAnswer(run);
    case "resuming":
      return { state: "Resuming", why: "A worker has taken it, and has not yet shown any progress." };
    case "blocked":
      return {
        state: "Blocked",
        why: "It has stopped, and cannot go on as it is.",
        next:
          run.blockers.length === 1 ? "The cause and its repair are below." : "Each cause and its repair are below.",
      };
    case "completed":
      return { state: "Completed", why: "Its result is below." };
    case "failed":
      return {
        state: `Failed${inStep(run.step)}`,
        why: `Its code threw ${run.failures === 1 ? "once" : plural(run.failures, "time")}.`,
      };
    case "killed":
      return { state: "Killed", why: `It ended${inStep(run.step)}, and cannot be resumed.` };
  }
}

function workOf({ inFlight }: RunSummary): string {
  if (inFlight.some(({ kind }) => kind === "effect"))
    return "A pause now would let its effects in flight finish first.";
  return "No effect is in flight, so a pause now would have nothing to drain.";
}

function pausedAnswer({ pause, doubts }: RunSummary): Answer {
  if (doubts.length > 0) {
    return {
      state: "Paused, in doubt",
      why: "No new effect can start, but earlier work of this run may still be going on.",
    };
  }
  const state = pause?.clean === false ? "Paused, not clean" : "Paused";
  const why = `${uncleanCauses[pause?.outcome ?? "clean"] ?? ""}No effect is in flight, and its finished work is saved.`;
  return { state, why };
}

function pausingAnswer(run: RunSummary, pause: Pause | null): Answer {
  const state = run.overdue ? "Pausing, overdue" : "Pausing";
  if (pause === null || pause.phase === "signal") {
    return {
      state: `${state}: not acknowledged`,
      why: "Its worker has not answered the signal, and may still be working. The gate already admits no new effect.",
    };
  }
  const waitingOn = pause.phase === "checkpoint" ? "checkpoint" : (pause.waitingOn ?? "effects");
  return { state, why: `It has not stopped yet. It is waiting for ${drainWords[waitingOn]}.` };
}
