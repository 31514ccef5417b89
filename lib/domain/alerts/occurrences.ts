import type { EventBody, EventType } from "@/lib/contract/engine/events";
import { formatDuration, shortId } from "@/lib/domain/shared/format";
import type { DrainWait } from "@/sdk/src/protocol";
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
  calls: "a call's grace time",
  untracked_code: "code outside ctx",
  clean_up: "its clean-up",
  checkpoint: "its checkpoint",
  descendants: "its child runs",
};

export function occurrenceOfEvent(
  event: EventBody & Partial<Pick<Occurrence, "agent" | "runId">>,
): (Pick<Occurrence, "kind" | "message"> & Partial<Occurrence>) | null {
  switch (event.type) {
    case "pause.overdue": {
      const { waitingOn, budgetMs } = event.data;
      const run = event.runId ? `Run ${shortId(event.runId)} of ${event.agent}` : "The run";
      const budget = budgetMs === undefined ? "its budget" : `its budget of ${formatDuration(budgetMs)}`;
      const cause = waitingOn
        ? `It waits on ${drainWaitWords[waitingOn]}.`
        : "Its worker has not said what it waits on.";
      return { kind: "pause_overdue", message: `${run} did not stop within ${budget}. ${cause}` };
    }
    case "resume.failed":
      return { kind: "resume_failed", message: event.data.message };
    case "write.strayed": {
      const { leaked, description } = event.data;
      return leaked ? { kind: "leak", message: `"${description}" landed after the run had stopped or moved.` } : null;
    }
    case "run.blocked":
      // A failed resume has its own alert.
      return event.data.code === "resume_failed" ? null : { kind: "run_blocked", message: event.data.message };
    case "drill.finished": {
      const { drillId, agent, status, summary, givenUp } = event.data;
      if (status !== "failed" && status !== "missed" && !givenUp) return null;
      const what = givenUp
        ? "proved nothing, and its schedule has stopped trying until its next time"
        : status === "failed"
          ? "failed"
          : "was missed";
      const message = `The drill ${what}. ${summary}`;
      return { kind: "drill_failed", message, agent, holdId: null, path: `/drills/${drillId}` };
    }
    default:
      return null;
  }
}
