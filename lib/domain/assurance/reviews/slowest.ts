import type { Comparison, ReviewLane, SlowestRun } from "@/lib/contract/assurance/report";
import { spreadOf } from "@/lib/domain/shared/spread";

export function slowestRunOf({ runId, agent, pause, effects }: ReviewLane, now: number): SlowestRun {
  const end = pause.stoppedAt === null ? now : Date.parse(pause.stoppedAt);
  const timeOf = (at: string | null) => (at === null ? end : Date.parse(at));
  const signalMs = timeOf(pause.signalledAt) - timeOf(pause.requestedAt);
  const drainMs = timeOf(pause.drainedAt) - timeOf(pause.signalledAt);
  const checkpointMs = end - timeOf(pause.drainedAt);
  const longest = Math.max(signalMs, drainMs, checkpointMs);
  const phase = longest === drainMs ? "drain" : longest === signalMs ? "signal" : "checkpoint";
  return { runId, agent, totalMs: pause.totalMs, phase, effect: effects.at(-1) ?? null };
}

export function comparisonOf(agent: string, totalMs: number | null, holds: Comparison["holds"]): Comparison {
  const spread = spreadOf(holds.map((hold) => hold.totalMs));
  const overdue = holds.filter((hold) => hold.overdue).length;
  return { agent, totalMs, earlier: spread && { ...spread, overdue }, holds };
}
