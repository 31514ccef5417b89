/** The curve of a hold's drain. Its page, its review and the CLI all draw what `drainCurveOf` works out. */
import type { CurveStep, DrainCurve } from "@/lib/contract/engine/drain";
import { budgetStartOf, deadlineOf } from "@/lib/domain/engine/model/budget";
import type { DoubtFact, Stop } from "@/lib/domain/engine/model/doubt";
import type { HoldRecord, World } from "@/lib/domain/engine/model/records";
import { formatCount } from "@/lib/domain/shared/format";
import { type HoldFacts, unrecordedPauses } from "./hold";

export const MOST_CURVE_STEPS = 200;

/** Some runs that were going under a hold for the same stretch of time. An end that has not come is null. */
export interface GoingSpan {
  from: number;
  stoppedAt: number | null;
  deadline: number | null;
  releasedAt: number | null;
  runs: number;
}

/** A run's stop, and the doubts that bear on it. */
export interface DoubtedStop {
  stop: Pick<Stop, "stoppedAt" | "releasedAt">;
  doubts: readonly DoubtFact[];
}

export interface DrainFacts extends Pick<HoldFacts, "now" | "unreached"> {
  spans: readonly GoingSpan[];
  doubted: readonly DoubtedStop[];
}

interface Span {
  from: number | null;
  to: number | null;
  runs: number;
}

const NEVER = Number.POSITIVE_INFINITY;

/** How many spans cover each moment since `origin`. */
function stepsOf(spans: readonly Span[], origin: number): CurveStep[] {
  const changes = new Map<number, number>();
  const change = (at: number, by: number) => {
    const ms = Math.max(at - origin, 0);
    changes.set(ms, (changes.get(ms) ?? 0) + by);
  };
  for (const { from, to, runs } of spans) {
    if (from === null || (to ?? NEVER) <= from) continue;
    change(from, runs);
    if (to !== null && to < NEVER) change(to, -runs);
  }
  let runs = 0;
  return [...changes]
    .filter(([, by]) => by !== 0)
    .sort(([a], [b]) => a - b)
    .map(([ms, by]) => {
      runs += by;
      return { ms, runs };
    });
}

/**
 * Merges neighbouring steps whose counts differ by no more than a share of the highest, and keeps that highest. The
 * last few stragglers differ by a large share, so they keep their own steps. The last step always stays.
 */
function merged(steps: readonly CurveStep[], share: number): CurveStep[] {
  const kept: CurveStep[] = [];
  let lowest = 0;
  for (const step of steps.slice(0, -1)) {
    const open = kept.at(-1);
    const low = Math.min(lowest, step.runs);
    const high = Math.max(open?.runs ?? 0, step.runs);
    const fits = open !== undefined && high - low <= high * share;
    if (fits) open.runs = high;
    else kept.push({ ...step });
    lowest = fits ? low : step.runs;
  }
  return [...kept, ...steps.slice(-1)];
}

function bounded(steps: CurveStep[]): CurveStep[] {
  let kept = steps;
  for (let share = 0.005; kept.length > MOST_CURVE_STEPS; share *= 1.5) kept = merged(steps, share);
  return kept;
}

/** A stop is in doubt from the moment that it was made. A leak cannot be settled, so its doubt lasts until the release. */
function doubtSpanOf({ stop: { stoppedAt, releasedAt }, doubts }: DoubtedStop): Span {
  const settledAt = Math.max(...doubts.map(({ kind, to }) => (kind === "leak" ? NEVER : (to ?? NEVER))));
  return { from: stoppedAt ?? null, to: Math.min(settledAt, releasedAt ?? NEVER), runs: 1 };
}

export function drainCurveOf(world: World, hold: HoldRecord, facts: DrainFacts): DrainCurve {
  const origin = budgetStartOf(hold);
  const unreached = unrecordedPauses(world, hold, facts).map(
    (pause): GoingSpan => ({
      from: origin,
      stoppedAt: pause.stoppedAt,
      deadline: deadlineOf(pause),
      releasedAt: null,
      runs: pause.count,
    }),
  );
  const spans = [...facts.spans, ...unreached];
  const late = spans.filter(({ deadline, stoppedAt }) => (deadline ?? NEVER) < (stoppedAt ?? facts.now));
  const curveOf = (some: Span[]) => stepsOf(some, origin);
  const going = curveOf(spans.map(({ from, stoppedAt, runs }) => ({ from, to: stoppedAt, runs })));
  const overdue = curveOf(late.map(({ deadline, stoppedAt, runs }) => ({ from: deadline, to: stoppedAt, runs })));
  const inDoubt = curveOf(facts.doubted.map(doubtSpanOf));
  const released = curveOf(spans.map(({ releasedAt, runs }) => ({ from: releasedAt, to: null, runs })));
  return {
    going: bounded(going),
    overdue: bounded(overdue),
    inDoubt: bounded(inDoubt),
    released: bounded(released),
    sampled: [going, overdue, inDoubt, released].some(({ length }) => length > MOST_CURVE_STEPS),
  };
}

export function runsAt(steps: readonly CurveStep[] | null, ms: number): number {
  return steps?.findLast((step) => step.ms <= ms)?.runs ?? 0;
}

/** Every moment at which a count changes, in no order. */
export function momentsOfCurve({ going, overdue, inDoubt, released }: DrainCurve): number[] {
  return [going, overdue, inDoubt, released].flatMap((steps) => steps?.map(({ ms }) => ms) ?? []);
}

/** When no run was going for the first time. Null while some still are. */
export function drainEndOf({ going }: DrainCurve): number | null {
  return going.length === 0 ? 0 : (going.find(({ runs }) => runs === 0)?.ms ?? null);
}

/** "3 still going (1 overdue), 2 stopped in doubt". */
export function describeCurveAt({ going, overdue, inDoubt, released }: DrainCurve, ms: number): string {
  const count = (steps: CurveStep[] | null, words: string) => {
    const runs = runsAt(steps, ms);
    return runs > 0 ? `${formatCount(runs)} ${words}` : null;
  };
  const late = count(overdue, "overdue");
  const lead = `${count(going, "still going") ?? "none still going"}${late ? ` (${late})` : ""}`;
  return [lead, count(inDoubt, "stopped in doubt"), count(released, "released")].filter(Boolean).join(", ");
}
