import { totalOf } from "@/lib/domain/engine/model/budget";
import type { PauseTiming } from "@/lib/domain/engine/views/hold-time";
import type { Budget } from "@/sdk/src/protocol";

export const phases = ["signal", "drain", "checkpoint"] as const;
export type Phase = (typeof phases)[number];

export interface PhaseBurn {
  phase: Phase;
  shareMs: number;
  /** Null if the phase has not begun, or never did. */
  spentMs: number | null;
  active: boolean;
  /** A hold's checkpoint phase has no time of its own if its workers' runs had all stopped while an attached run drained. */
  withinDrain?: boolean;
}

export const WITHIN_DRAIN = "within the drain";

export interface Burn {
  phases: PhaseBurn[];
  spentMs: number;
  budgetMs: number;
  overdue: boolean;
  stopped: boolean;
}

export function shareOf(budget: Budget, phase: Phase): number {
  return budget[`${phase}Ms`];
}

/** What stands in place of the time of a phase that has none. A pause that was cut short skips its later phases. */
export function describeUnbegunPhase(stopped: boolean): string {
  return stopped ? "none" : "not begun";
}

export function burnOf(pause: PauseTiming, now: number): Burn {
  const requestedAt = Date.parse(pause.requestedAt);
  const stopped = pause.stoppedAt !== null;
  const marks = [pause.requestedAt, pause.signalledAt, pause.drainedAt, pause.stoppedAt].map((at) =>
    at === null ? null : Date.parse(at),
  );
  // Our estimate of the server's clock runs a little behind it, and so may be earlier than the latest mark.
  const end = marks[3] ?? Math.max(now, ...marks.map((mark) => mark ?? 0));
  const spentMs = end - requestedAt;
  const budgetMs = totalOf(pause.budget);
  // An attached run is not signalled and has no checkpoint, so its drain may take the whole budget.
  const onlyDrain: PhaseBurn = { phase: "drain", shareMs: budgetMs, spentMs, active: !stopped };
  return {
    phases: pause.attached
      ? [onlyDrain]
      : phases.map((phase, index) => {
          const from = marks[index] ?? null;
          const to = marks.slice(index + 1).find((mark) => mark !== null) ?? null;
          return {
            phase,
            shareMs: shareOf(pause.budget, phase),
            spentMs: from === null ? null : Math.max(0, (to ?? end) - from),
            active: from !== null && to === null,
            ...(pause.mixed && phase === "checkpoint" && from !== null && from === to && { withinDrain: true }),
          };
        }),
    spentMs,
    budgetMs,
    overdue: spentMs > budgetMs,
    stopped,
  };
}
