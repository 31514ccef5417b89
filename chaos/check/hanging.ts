import { budget, isDrilled } from "../shared/workload";
import { type EvidenceIndex, ROUNDING_MS } from "./evidence-index";

const BUDGET_MS = budget.signalMs + budget.drainMs + budget.checkpointMs;

export function* checkHanging(indexed: EvidenceIndex): Iterable<string> {
  const hasShortBudget = (runId: string | null) => !isDrilled(indexed.runs.get(runId ?? "")?.agent);
  for (const { id, pausingSince, askedOn, overdue } of indexed.evidence.observations.sightings) {
    if (
      pausingSince !== undefined &&
      hasShortBudget(id) &&
      askedOn > pausingSince + BUDGET_MS + ROUNDING_MS &&
      !overdue?.cause
    ) {
      yield `run ${id} had been pausing for ${askedOn - pausingSince} ms, and was not shown as overdue`;
    }
  }

  const open = new Map<string, { runId: string | null; isOverdue: boolean }>();
  for (const { type, data, runId } of indexed.evidence.events) {
    if (type === "pause.requested" || type === "pause.overdue") {
      open.set(data.pauseId, { runId, isOverdue: type === "pause.overdue" });
    }
    if (type !== "pause.stopped") continue;
    const endedWithRun = data.outcome === "finished" || data.outcome === "killed";
    if (data.totalMs > BUDGET_MS && hasShortBudget(runId) && !endedWithRun && !open.get(data.pauseId)?.isOverdue) {
      yield `run ${runId} took ${data.totalMs} ms to pause, with no record that it was overdue`;
    }
    open.delete(data.pauseId);
  }
  for (const { runId } of open.values()) yield `run ${runId} has a pause that never stopped`;
}
