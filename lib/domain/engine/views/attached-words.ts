/**
 * What operators are told about attached runs, on pages and on the command line. Pausepoint sees only the tools of such a
 * run, so none of these words claims a checkpoint, or says that the agent itself has stopped.
 */
import { formatCount, plural } from "@/lib/domain/shared/format";
import type { Pause, RunSummary } from "@/sdk/src/protocol";

const wayInNames = new Map([
  ["api", "the gate API"],
  ["mcp", "the MCP gateway"],
  ["python", "the Python SDK"],
  ["claude-code", "Claude Code's hooks"],
  ["codex", "Codex's hooks"],
]);

/** The name of a session's `via`, to follow "through". A client may give any other name, which is shown as it is. */
export function wayInName(via: string): string {
  return wayInNames.get(via) ?? via;
}

export const attachedWords = {
  whatItIs: "Only its tools pass through Pausepoint. A pause stops those, and not the agent. It has no checkpoint.",
  paused: "Its tools are stopped. The agent may still be running, and it has no checkpoint.",
  resume:
    "A held effect that its agent still waits for, or asks for again, runs as soon as you resume, unless you reject it.",
  resumed: "A held effect that its agent still waits for, or asks for again, runs now, unless it was rejected.",
  stopWaiting: "Pausepoint cannot interrupt an attached agent's effect. It becomes unknown, and may still land.",
  kill: "A kill refuses the run's later tools. It does not end the agent's process, which can still attach as a new run.",
  keepStopped: "To keep its tools stopped, pause the agent.",
} as const;

/** What a pause means for the attached runs among `total` runs. Undefined if there are none. */
export function describeAttachedShare(attached: number, total: number): string | undefined {
  if (!attached) return undefined;
  const who = attached === total ? (total === 1 ? "The run" : "All the runs") : `${formatCount(attached)} of the runs`;
  return attached === 1
    ? `${who} is attached: a pause stops only its tools. Its agent may still be running, and it has no checkpoint.`
    : `${who} are attached: a pause stops only their tools. Their agents may still be running, and they have no checkpoints.`;
}

export function describeCalledOff(runs: number): string | undefined {
  if (!runs) return undefined;
  return `${plural(runs, "attached run was", "attached runs were")} released with an effect still open, and so never stopped.`;
}

type Session = NonNullable<RunSummary["session"]>;

const endWords: Record<NonNullable<Session["endedBy"]>, string> = {
  request: "Its agent ended the session.",
  silence: "It ended by itself, because its agent had gone silent. The agent may still be running.",
  limit: "It reached the most effects that one run may have. Its agent goes on in a new run.",
};

/** Why an attached run completed. */
export function describeSessionEnd(cause: Session["endedBy"] | undefined): string {
  // A newer server may know more causes than this one does.
  return (cause && endWords[cause]) ?? "Its session has ended.";
}

/** A waiting repeat leaves an attached run `running`, so this is all that says that it needs a person. */
export function describeWaitingRepeats({ session }: Pick<RunSummary, "session">): string | undefined {
  if (!session?.waitingRepeats) return undefined;
  const repeats = plural(session.waitingRepeats, "effect waits", "effects wait");
  return `${repeats} at the gate until someone says whether an equal one happened.`;
}

/** How an attached run's pause ended, if it gave up on an effect. Undefined for any other pause. */
export function describeUnfinishedDrain({ attached, outcome, calledOff }: Pause): string | undefined {
  if (!attached || outcome !== "aborted") return undefined;
  return calledOff ? "Called off: released with an effect still open" : "Not clean: it stopped waiting for an effect";
}
