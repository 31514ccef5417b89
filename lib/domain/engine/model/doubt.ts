/**
 * This file decides what is in doubt about a stop, for every page, count, command, alert and review. Services fetch the
 * facts that could matter (unknown effects, leaks and unconfirmed stops), and `doubtsAbout` picks those whose time
 * overlaps the stop. A doubt is never stored, so it goes away as soon as its cause does.
 */

import type { Doubts } from "@/lib/contract/engine/dashboard";
import type { EventData } from "@/lib/contract/engine/events";
import { shortId } from "@/lib/domain/shared/format";
import { type Doubt, type DoubtKind, doubtKinds, isFinished, type RunStatus } from "@/sdk/src/protocol";
import { budgetStartOf } from "./budget";
import type { HoldRecord, PauseRecord, RunRecord } from "./records";

/** Something on record that may put a stop in doubt: the stop of its own run, and that of each ancestor. */
export interface DoubtFact {
  kind: DoubtKind;
  /** The id of the effect, the pause or the stray write. */
  id: string;
  runId: string;
  agent: string;
  ancestorIds: string[];
  /** The name of the effect, or of the write. */
  subject: string | null;
  /**
   * The time that it spans. An effect is unknown until it is settled, a stop is unconfirmed until its run goes on or
   * ends, and a leak is over once it has landed. `to` is null while it lasts.
   */
  from: number;
  to: number | null;
}

/** Each run's own facts and those of its descendants. */
export type FactsByRun<Fact extends DoubtFact = DoubtFact> = ReadonlyMap<string, readonly Fact[]>;

export function factsByRun<Fact extends DoubtFact>(facts: readonly Fact[]): FactsByRun<Fact> {
  const byRun = new Map<string, Fact[]>();
  for (const fact of facts) {
    for (const runId of [fact.runId, ...fact.ancestorIds]) {
      const known = byRun.get(runId);
      if (known) known.push(fact);
      else byRun.set(runId, [fact]);
    }
  }
  return byRun;
}

/** The stop to be judged. For one that is over, as in a review, also give when the run stopped and was released. */
export interface Stop {
  runId: string;
  requestedAt: number;
  stoppedAt?: number | null;
  releasedAt?: number | null;
}

const NEVER = Number.POSITIVE_INFINITY;

/** What is in doubt about this stop: the gravest kind first, and the run's own before its descendants'. */
export function doubtsAbout<Fact extends DoubtFact>(stop: Stop, facts: FactsByRun<Fact>): Fact[] {
  const bearsOnStop = ({ kind, from, to }: Fact): boolean => {
    // An effect that was settled while the run drained leaves no doubt. A leak in that time does.
    const start = kind === "unknown_effect" ? (stop.stoppedAt ?? NEVER) : stop.requestedAt;
    return (to ?? NEVER) >= start && from <= (stop.releasedAt ?? NEVER);
  };
  return (facts.get(stop.runId) ?? [])
    .filter(bearsOnStop)
    .sort(
      (a, b) =>
        doubtKinds.indexOf(a.kind) - doubtKinds.indexOf(b.kind) ||
        a.ancestorIds.length - b.ancestorIds.length ||
        a.from - b.from ||
        a.id.localeCompare(b.id),
    );
}

/**
 * A run whose stop may be in doubt, with the fields that say whether it is stopped and since when. `status` is the one
 * that readers see, which is `pausing` for a run that a new hold has not yet reached.
 */
export interface DoubtCandidate extends Pick<RunRecord, "id" | "agent" | "status" | "holdIds" | "finishedAt"> {
  pause: Pick<PauseRecord, "requestedAt" | "releasedAt"> | null;
}

/**
 * What is in doubt about a run now. One that is at work has no stop to doubt. The stop dates from the oldest of `holds`
 * that covers the run, so pass every standing hold, or only the hold in question.
 */
export function presentDoubts(run: DoubtCandidate, holds: readonly HoldRecord[], facts: FactsByRun): DoubtFact[] {
  const { id, status, holdIds, pause, finishedAt } = run;
  const isStopped = status === "pausing" || status === "paused" || status === "blocked" || isFinished(status);
  if (!isStopped || !facts.has(id)) return [];
  const oldest = holds.find((hold) => holdIds.includes(hold.id));
  const withoutHold = pause?.releasedAt === null ? pause.requestedAt : (finishedAt ?? NEVER);
  return doubtsAbout({ runId: id, requestedAt: oldest ? budgetStartOf(oldest) : withoutHold }, facts);
}

/** A pause that has been released stays in doubt while an effect from before its release is unknown, or if it leaked. */
export function isPastPauseInDoubt(pause: PauseRecord, facts: FactsByRun): boolean {
  return pause.releasedAt !== null && doubtsAbout(pause, facts).length > 0;
}

/** Facts, and the runs whose stops they may bear on, as read at one moment. */
export interface DoubtEvidence {
  facts: DoubtFact[];
  candidates: DoubtCandidate[];
}

export interface RunInDoubt extends DoubtCandidate {
  doubts: DoubtFact[];
}

export function runsInDoubt({ facts, candidates }: DoubtEvidence, holds: readonly HoldRecord[]): RunInDoubt[] {
  const byRun = factsByRun(facts);
  return candidates
    .map((run) => ({ ...run, doubts: presentDoubts(run, holds, byRun) }))
    .filter(({ doubts }) => doubts.length > 0);
}

/** The runs that are `paused` but in doubt. A count by status alone would show them as safely paused. */
export function pausedInDoubt(evidence: DoubtEvidence, holds: readonly HoldRecord[]): RunInDoubt[] {
  return runsInDoubt(evidence, holds).filter(({ status }) => status === "paused");
}

/** The facts that put these runs in doubt. A fact that a parent shares with its child is given once. */
export function causesOf(runs: readonly RunInDoubt[]): DoubtFact[] {
  const causes = [...new Set(runs.flatMap(({ doubts }) => doubts))];
  return causes.sort((a, b) => doubtKinds.indexOf(a.kind) - doubtKinds.indexOf(b.kind));
}

const messages: Record<DoubtKind, (subject: string | null) => string> = {
  unknown_effect: (subject) => `Nobody knows whether "${subject}" happened, and it may still land.`,
  leak: (subject) => `"${subject}" landed after the stop.`,
  unconfirmed_stop: () => "Its worker was lost before it confirmed the stop, and may still be working.",
};

/** The fact in words, for someone who is looking at the run `viewedRunId`. */
export function toDoubt({ kind, runId, agent, ancestorIds, subject }: DoubtFact, viewedRunId = runId): Doubt {
  const relation = ancestorIds.at(-1) === viewedRunId ? "Child" : "Descendant";
  const source = runId === viewedRunId ? "" : `${relation} run ${shortId(runId)} of ${agent}: `;
  return { kind, runId, agent, message: `${source}${messages[kind](subject)}` };
}

const pastMessages: typeof messages = {
  unknown_effect: (subject) => `When the run stopped, nobody knew whether "${subject}" had happened.`,
  leak: messages.leak,
  unconfirmed_stop: () => "Its worker was lost before it confirmed the stop.",
};

/** For a text that is stored, such as an alert or a drill's result. It stays true after the doubt has been settled. */
export function describePastDoubt({ kind, subject }: DoubtFact): string {
  return pastMessages[kind](subject);
}

/** What was decided about an unknown effect. `name` is the operator's, if one decided it. */
export type Settlement = Pick<EventData["effect.resolved"], "happened" | "by"> & { name: string | null };

export type SettledFact = DoubtFact & { settlement: Settlement };

export function describeSettlement({ happened, by, name }: Settlement): string {
  const who = { operator: name ?? "An operator", reconcile: "Its reconcile function", late_result: "Its late result" };
  return `${who[by]} has since said that it ${happened ? "happened" : "did not happen"}.`;
}

/** The doubts that there were about this stop and that have been settled, each with what was decided and by whom. */
export function describeSettledDoubts(stop: Stop, facts: FactsByRun<SettledFact>, most: number): string[] {
  return doubtsAbout(stop, facts)
    .slice(0, most)
    .map((fact) => `${describePastDoubt(fact)} ${describeSettlement(fact.settlement)}`);
}

export function summariseDoubts(runs: readonly RunInDoubt[], most: number): Doubts {
  const causes = causesOf(runs);
  return { first: causes.slice(0, most).map((cause) => toDoubt(cause)), total: causes.length };
}

/**
 * Whether "in doubt" must be shown beside a run's status. `pausing` and `blocked` already warn that something is open.
 */
export function statusHidesDoubt(status: RunStatus, doubts: readonly Doubt[]): boolean {
  return doubts.length > 0 && status !== "pausing" && status !== "blocked";
}
