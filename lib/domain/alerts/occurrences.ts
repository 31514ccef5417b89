import type { EventBody, EventType } from "@/lib/contract/engine/events";
import { describeScope } from "@/lib/domain/engine/model/scope";
import { formatDuration, formatList, shortId } from "@/lib/domain/shared/format";
import type { DrainWait, Scope } from "@/sdk/src/protocol";
import type { Occurrence } from "./records";

export const alarmingEventTypes = [
  "pause.overdue",
  "resume.failed",
  "write.strayed",
  "run.blocked",
  "drill.finished",
] as const satisfies EventType[];

const drainWaitWords: Record<DrainWait, string> = {
  effects: "an effect in flight",
  calls: "a call that had been given time to finish",
  untracked_code: "code outside any call or effect, which a pause cannot interrupt",
  clean_up: "its own clean-up",
  checkpoint: "its state to be saved",
  descendants: "its child runs to stop",
};

export type AlarmingEvent = EventBody &
  Pick<Occurrence, "agent" | "runId" | "holdId"> & {
    /** For an overdue pause: the names of the run's effects that were in flight. A name is not a payload. */
    effects: string[];
    attached: boolean;
  };

export function nameRun({
  runId,
  agent,
  attached,
}: Pick<Occurrence, "runId" | "agent"> & { attached?: boolean }): string {
  return runId ? `${attached ? "Attached run" : "Run"} ${shortId(runId)}${agent ? ` of ${agent}` : ""}` : "A run";
}

function describeWait(waitingOn: DrainWait | null, effects: string[]): string {
  const names = formatList(
    effects.map((name) => `"${name}"`),
    3,
  );
  if (effects.length > 0) return `It was still waiting for the ${effects.length > 1 ? "effects" : "effect"} ${names}.`;
  return waitingOn
    ? `It was still waiting for ${drainWaitWords[waitingOn]}.`
    : "Its worker had not said what it was waiting for.";
}

export interface HoldNotice {
  kind: "hold_placed" | "hold_released";
  holdId: string;
  scope: Scope;
  stoodMs: number;
}

/** Who did it and why is left to the alert's last line, because the reason for a press is given after it. */
export function occurrenceOfHold({ kind, holdId, scope, stoodMs }: HoldNotice): Occurrence {
  const what =
    kind === "hold_placed"
      ? "a hold was placed. Its page shows whether the runs have stopped"
      : `the hold was released after ${formatDuration(stoodMs)}`;
  const agent = "agent" in scope ? scope.agent : null;
  return { kind, message: `${describeScope(scope)}: ${what}.`, agent, runId: null, holdId };
}

export function occurrenceOfEvent(
  event: AlarmingEvent,
): (Pick<Occurrence, "kind" | "message"> & Partial<Occurrence>) | null {
  const run = nameRun(event);
  switch (event.type) {
    case "pause.overdue": {
      const { waitingOn, budgetMs } = event.data;
      const budget = budgetMs === undefined ? "its budget" : `its budget of ${formatDuration(budgetMs)}`;
      const why = event.attached ? " Pausepoint cannot interrupt its tools, and waits until it reports their end." : "";
      return {
        kind: "pause_overdue",
        message: `${run} did not stop within ${budget}. ${describeWait(waitingOn, event.effects)}${why}`,
      };
    }
    case "resume.failed":
      return {
        kind: "resume_failed",
        message: `${run} was resumed, but did not get going again. ${event.data.message}`,
      };
    case "write.strayed": {
      const { leaked, description } = event.data;
      const when = event.attached
        ? "its tools had been counted as stopped"
        : "it had stopped or moved to another worker";
      const message = `${run} changed another system after ${when}. The write was "${description}". Check what it did there.`;
      return leaked ? { kind: "leak", message } : null;
    }
    case "run.blocked":
      // A failed resume has its own alert.
      if (event.data.code === "resume_failed") return null;
      return {
        kind: "run_blocked",
        message: `${run} cannot go on until something is put right. ${event.data.message}`,
      };
    case "drill.finished": {
      const { drillId, agent, status, summary, givenUp } = event.data;
      if (status !== "failed" && status !== "missed" && !givenUp) return null;
      const what = givenUp
        ? "proved nothing, and its schedule has stopped trying until its next time"
        : status === "failed"
          ? "failed"
          : "was missed";
      const message = `A drill of ${agent} ${what}. ${summary}`;
      return { kind: "drill_failed", message, agent, holdId: null, path: `/drills/${drillId}` };
    }
    default:
      return null;
  }
}
