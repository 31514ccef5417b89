import { budgetOf, budgetStartOf, criticalOf, isOverBudget, totalOf } from "@/lib/domain/engine/model/budget";
import { type DoubtEvidence, type RunInDoubt, runsInDoubt } from "@/lib/domain/engine/model/doubt";
import type { HoldRecord, PauseRecord, World } from "@/lib/domain/engine/model/records";
import { iso } from "@/lib/domain/shared/time";
import type { Budget, CriticalRun, DoubtKind, Hold, HoldCounts } from "@/sdk/src/protocol";

interface Group {
  standing: Exclude<keyof HoldCounts, "total" | "attached">;
  count: number;
  /** How many of them are attached. */
  attached: number;
}

/**
 * Runs of a hold that are in the same state. The fields describe the pauses that the runs were in, or began, when the
 * hold reached them.
 */
export interface MemberGroup extends Group {
  budget: Budget | null;
  calledOff: number;
  stillOpen: boolean;
  lastStoppedAt: number | null;
}

/** The slowest of some pauses that have the same budget. */
export interface SlowestPause
  extends Pick<PauseRecord, "runId" | "agent" | "budget" | "requestedAt" | "signalledAt" | "drainedAt" | "stoppedAt"> {
  /** How many of those pauses are over that budget. */
  overBudget: number;
}

/** Runs of one agent that a hold covers, and whose rows do not say so yet. */
export interface UnreachedGroup extends Group {
  agent: string;
  /** One of them, unless they were counted without being read. */
  runId: string | null;
  /** Set if their worker vouched for them, all at this time. The next two are then the latest among them. */
  stoppedAt: number | null;
  heardAt: number | null;
  drainedAt: number | null;
}

export interface HoldFacts {
  now: number;
  members: MemberGroup[];
  unreached: UnreachedGroup[];
  slowest: SlowestPause[];
  evidence: DoubtEvidence;
  attemptsInFlight?: number;
}

/** The runs under the hold whose stop is in doubt. The evidence must be of those runs only. */
export function inDoubtUnder(hold: HoldRecord, { facts, candidates }: DoubtEvidence): RunInDoubt[] {
  // A run that the hold has not reached yet does not list the hold in its row, so it is added here.
  return runsInDoubt({ facts, candidates: candidates.map((run) => ({ ...run, holdIds: [hold.id] })) }, [hold]);
}

/** Stand-ins for the pauses that are not on record yet, each for `count` runs. Their budgets are already running. */
export function unrecordedPauses(
  world: World,
  hold: HoldRecord,
  { now, unreached }: Pick<HoldFacts, "now" | "unreached">,
): (Omit<SlowestPause, "runId"> & Pick<UnreachedGroup, "runId" | "count">)[] {
  const requestedAt = budgetStartOf(hold);
  return unreached
    .filter(({ standing, stoppedAt }) => (stoppedAt === null ? standing === "pausing" : stoppedAt >= hold.createdAt))
    .map(({ runId, agent, count, stoppedAt, heardAt, drainedAt }) => {
      const timed = { budget: world.settingsOf(agent).budget, requestedAt, stoppedAt };
      const within = (at: number | null) =>
        at === null || stoppedAt === null ? null : Math.min(Math.max(at, requestedAt), stoppedAt);
      const overBudget = isOverBudget(timed, now) ? count : 0;
      return { ...timed, runId, agent, count, signalledAt: within(heardAt), drainedAt: within(drainedAt), overBudget };
    });
}

type PauseTimes = Omit<SlowestPause, "overBudget">;

export function toCriticalRun(pauses: readonly PauseTimes[], now: number): CriticalRun | null {
  const pause = criticalOf(pauses, now);
  if (!pause) return null;
  return {
    runId: pause.runId,
    agent: pause.agent,
    budget: pause.budget,
    requestedAt: iso(pause.requestedAt),
    signalledAt: iso(pause.signalledAt),
    drainedAt: iso(pause.drainedAt),
    stoppedAt: iso(pause.stoppedAt),
    overdue: isOverBudget(pause, now),
  };
}

export function countOverBudget(slowest: readonly Pick<SlowestPause, "overBudget">[]): number {
  return slowest.reduce((sum, { overBudget }) => sum + overBudget, 0);
}

export function toHold(world: World, hold: HoldRecord, facts: HoldFacts): Hold {
  const { now, members, unreached } = facts;
  const counts = { pausing: 0, paused: 0, blocked: 0, finished: 0, released: 0 };
  for (const { standing, count } of [...members, ...unreached]) counts[standing] += count;
  const attached = [...members, ...unreached]
    .filter(({ standing }) => standing !== "finished" && standing !== "released")
    .reduce((sum, group) => sum + group.attached, 0);
  const unrecorded = unrecordedPauses(world, hold, facts);
  const budgets = [...members, ...unrecorded]
    .flatMap(({ budget }) => budget ?? [])
    .toSorted((a, b) => totalOf(b) - totalOf(a));
  const hasStopped =
    unreached.every(({ stoppedAt }) => stoppedAt !== null) && !members.some(({ stillOpen }) => stillOpen);
  const stoppedAt = Math.max(
    hold.createdAt,
    ...members.map(({ lastStoppedAt }) => lastStoppedAt ?? 0),
    ...unreached.map((group) => group.stoppedAt ?? 0),
  );
  const slowest = [...facts.slowest, ...unrecorded];
  const inDoubt = inDoubtUnder(hold, facts.evidence);
  const heldWithOwn = (kind: DoubtKind) =>
    inDoubt.filter(
      ({ id, finishedAt, doubts }) =>
        finishedAt === null && doubts.some((doubt) => doubt.kind === kind && doubt.runId === id),
    ).length;
  return {
    id: hold.id,
    scope: hold.scope,
    reason: hold.reason,
    source: hold.source,
    locked: hold.locked,
    placedBy: hold.placedBy,
    requestedAt: iso(budgetStartOf(hold)),
    createdAt: iso(hold.createdAt),
    endsAt: iso(hold.endsAt),
    runsPerSecond: hold.runsPerSecond,
    releasedAt: iso(hold.releasedAt),
    releasedBy: hold.releasedBy,
    releaseReason: hold.releaseReason,
    counts: { total: counts.pausing + counts.paused + counts.blocked, ...counts, attached },
    budget: budgets[0] ?? budgetOf(world.targetMs),
    stoppedAt: hasStopped ? iso(stoppedAt) : null,
    overdue: slowest.some((pause) => pause.stoppedAt === null && isOverBudget(pause, now)),
    overBudget: countOverBudget(slowest),
    criticalRun: toCriticalRun(
      slowest.flatMap(({ runId, ...pause }) => (runId === null ? [] : { ...pause, runId })),
      now,
    ),
    calledOff: members.reduce((sum, { calledOff }) => sum + calledOff, 0),
    inDoubt: inDoubt.length,
    unconfirmed: heldWithOwn("unconfirmed_stop"),
    leaking: heldWithOwn("leak"),
    ...("effect" in hold.scope && { attemptsInFlight: facts.attemptsInFlight ?? 0 }),
  };
}
