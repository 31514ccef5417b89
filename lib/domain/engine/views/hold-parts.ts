import { criticalOf, totalOf } from "@/lib/domain/engine/model/budget";
import type { Hold } from "@/sdk/src/protocol";

export interface HoldInProject {
  project: string;
  hold: Hold;
}

function latest(times: (string | null)[]): string | null {
  return times.includes(null) ? null : (times.toSorted().at(-1) ?? null);
}

/**
 * Adds up the parts of a hold on all projects. It has stopped only when every part has, and stands for as long as any
 * part does. `own` is the part in the reader's project.
 */
export function combineParts(own: Hold, parts: HoldInProject[], now: number): Hold {
  const holds = parts.map(({ hold }) => hold);
  const sum = (figureOf: (hold: Hold) => number) => holds.reduce((total, hold) => total + figureOf(hold), 0);
  const count = (name: keyof Hold["counts"]) => sum(({ counts }) => counts[name]);
  const critical = holds.flatMap(({ criticalRun: run }) =>
    run
      ? {
          run,
          budget: run.budget,
          requestedAt: Date.parse(run.requestedAt),
          stoppedAt: run.stoppedAt === null ? null : Date.parse(run.stoppedAt),
        }
      : [],
  );
  const withRuns = holds.filter(({ criticalRun }) => criticalRun !== null);
  return {
    ...(own.releasedAt === null ? own : (holds.find(({ releasedAt }) => releasedAt === null) ?? own)),
    releasedAt: latest(holds.map(({ releasedAt }) => releasedAt)),
    counts: {
      total: count("total"),
      pausing: count("pausing"),
      paused: count("paused"),
      blocked: count("blocked"),
      finished: count("finished"),
      released: count("released"),
      attached: count("attached"),
    },
    budget: (withRuns.toSorted((a, b) => totalOf(b.budget) - totalOf(a.budget))[0] ?? own).budget,
    stoppedAt: latest(holds.map(({ stoppedAt }) => stoppedAt)),
    overdue: holds.some(({ overdue }) => overdue),
    overBudget: sum(({ overBudget }) => overBudget),
    criticalRun: criticalOf(critical, now)?.run ?? null,
    calledOff: sum(({ calledOff }) => calledOff),
    inDoubt: sum(({ inDoubt }) => inDoubt),
    unconfirmed: sum(({ unconfirmed }) => unconfirmed),
    leaking: sum(({ leaking }) => leaking),
    parts: parts.map(({ project, hold: { counts, stoppedAt, releasedAt, overdue, inDoubt } }) => ({
      project,
      counts,
      stoppedAt,
      releasedAt,
      overdue,
      inDoubt,
    })),
  };
}
