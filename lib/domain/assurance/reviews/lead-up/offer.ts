/** Chooses the rule that would have caught a runaway, and works out what it would have spared. */
import type { RuleOffer } from "@/lib/contract/assurance/lead-up";
import { mendText } from "@/lib/contract/shared/mend-text";
import type { RuleRecord, TripRecord } from "@/lib/domain/engine/model/rules";
import { inScope } from "@/lib/domain/engine/model/scope";
import { addUsage, noUsage } from "@/lib/domain/engine/model/usage";
import { endOf, type RecordedOperation, Trial, type TrialRun, usageOf } from "@/lib/domain/engine/rules/trial";
import { isSameValue } from "@/lib/domain/shared/same-value";
import { iso } from "@/lib/domain/shared/time";
import type { Trouble } from "./signs";

type Candidate = Pick<RuleOffer, "kind" | "ruleId" | "rule">;

const NAME_LENGTH = 100;
const nameByKind: Record<Trouble["kind"], string> = { loop: "Loops", spending: "Spending", failures: "Failures" };

/** A trip from before an edit does not show what the rule would do now. */
const isOf = (trip: TripRecord, { ruleId, rule }: Candidate): boolean =>
  trip.ruleId === ruleId && isSameValue(trip.when, rule.when);

function enforcing({ id, name, scope, when }: RuleRecord): Candidate {
  return { kind: "enforce", ruleId: id, rule: { name, scope, when } };
}

/** A rule that observed the worst run, or else a new one. There is no ground for either where a rule has paused the run. */
export function candidateFor(troubles: Trouble[], trips: TripRecord[], observing: RuleRecord[]): Candidate | undefined {
  const pausedIds = new Set(trips.filter(({ mode }) => mode === "pause").map(({ runId }) => runId));
  const worst = troubles.find(({ runId }) => !pausedIds.has(runId));
  const [observer] = trips
    .filter(({ runId }) => (worst ? runId === worst.runId : !pausedIds.has(runId)))
    .flatMap((trip) =>
      observing
        .filter(({ meterId }) => meterId === trip.meterId)
        .map(enforcing)
        .filter((each) => isOf(trip, each)),
    );
  if (observer || !worst) return observer;
  const { kind, agent, when } = worst;
  const name = mendText(`${nameByKind[kind]} of ${agent}`, NAME_LENGTH);
  return { kind: "add", ruleId: null, rule: { name, scope: { agent }, when } };
}

/** Follows the lead-up's operations in order, and counts those that came after a trip of the candidate. */
export class OfferCheck {
  private readonly trial: Trial;
  /** When each run tripped, by its id. A trip of a shared limit is in `scopeTrippedAt`. */
  private readonly trippedAt = new Map<string, number>();
  private scopeTrippedAt = Number.POSITIVE_INFINITY;
  private firstAt = Number.POSITIVE_INFINITY;
  private after = noUsage;

  /**
   * `recorded` are the trips that really happened. They count too, because a total may have been reached with what a
   * run used before the lead-up, which a trial does not see.
   */
  constructor(
    private readonly candidate: Candidate,
    private readonly runs: Map<string, TrialRun>,
    recorded: TripRecord[],
  ) {
    this.trial = new Trial(candidate.rule);
    for (const run of runs.values()) this.trial.add(run);
    for (const trip of recorded) if (isOf(trip, candidate)) this.noteTrip(trip, trip.createdAt + 1);
  }

  private noteTrip({ scope, runId, createdAt }: TripRecord, countsFrom: number): void {
    this.firstAt = Math.min(this.firstAt, createdAt);
    if ("runIds" in scope) this.trippedAt.set(runId, Math.min(countsFrom, this.trippedAt.get(runId) ?? countsFrom));
    else this.scopeTrippedAt = Math.min(this.scopeTrippedAt, countsFrom);
  }

  private wouldBePaused(run: TrialRun, at: number): boolean {
    if (at >= this.scopeTrippedAt && inScope(this.candidate.rule.scope, run)) return true;
    return [run.id, ...run.ancestorIds].some((id) => at >= (this.trippedAt.get(id) ?? Number.POSITIVE_INFINITY));
  }

  add(operation: RecordedOperation): void {
    const [runId, at] = operation;
    const run = this.runs.get(runId);
    if (!run) return;
    const wasPaused = this.wouldBePaused(run, at);
    this.trial.play(operation);
    for (const trip of this.trial.watch.trips.splice(0)) this.noteTrip(trip, trip.createdAt);
    // The effect that trips a rule is held. A call that trips one has already ended.
    if (endOf(operation) ? wasPaused : this.wouldBePaused(run, at))
      this.after = addUsage(this.after, usageOf(operation));
  }

  /** Null if it would not have tripped. */
  result(): RuleOffer | null {
    return Number.isFinite(this.firstAt)
      ? { ...this.candidate, trippedAt: iso(this.firstAt), after: this.after }
      : null;
  }
}
