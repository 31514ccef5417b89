import type { EventView } from "@/lib/contract/engine/events";
import { type Limit, limits } from "../shared/workload";
import { type EvidenceIndex, groupBy, nameOf } from "./evidence-index";

type Trip = Extract<EventView, { type: "rule.tripped" }>;

/** The pool that each of a rule's holds is for. */
type PoolsByHold = Map<string | null, string | undefined>;

const isPausingTrip = (event: EventView): event is Trip => event.type === "rule.tripped" && event.data.mode === "pause";

/** Each pausing trip, with the event that placed its hold, if one did. */
export function pausingTrips({
  evidence: { events },
}: EvidenceIndex): { trip: Trip; placed?: EventView | undefined }[] {
  const placings = new Map(events.flatMap((event) => (event.type === "hold.placed" ? [[event.holdId, event]] : [])));
  return events.filter(isPausingTrip).map((trip) => ({ trip, placed: placings.get(trip.data.tripId) }));
}

/** Names the runs whose effects count together with this run's. Undefined if the limit does not apply to it. */
function poolOf(indexed: EvidenceIndex, { team, isShared }: Limit, runId: string | null): string | undefined {
  if (!indexed.isInScope(runId, { labels: { team } })) return undefined;
  return isShared ? `the team ${team}` : `the family of run ${indexed.lineage(runId).at(-1)?.id}`;
}

/**
 * Counts from one release to the next, since nothing may be admitted between a trip and its release. The events of one
 * commit are listed run by run, so a trip's own place in the log does not say which admissions came before it.
 */
function* checkAdmissions(indexed: EvidenceIndex, limit: Limit, poolsByHold: PoolsByHold): Iterable<string> {
  const counts = new Map<string, number>();
  for (const event of indexed.evidence.events) {
    const isRelease = event.type === "hold.released";
    if (!isRelease && !indexed.isFirstAdmission(event)) continue;
    const pool = isRelease ? poolsByHold.get(event.holdId) : poolOf(indexed, limit, event.runId);
    if (pool === undefined) continue;
    const count = counts.get(pool) ?? 0;
    counts.set(pool, isRelease ? 0 : count + 1);
    if (isRelease && count < limit.effects)
      yield `${pool} was paused by the hold ${event.holdId} after only ${count} of its ${limit.effects} effects`;
    if (!isRelease && count === limit.effects)
      yield `${pool} had more than its ${limit.effects} effects admitted, at event ${event.id}`;
  }
}

/** The same without the log's admissions: each request to resume a trip allows one more allowance to reach the ledger. */
function* checkLedger(indexed: EvidenceIndex, limit: Limit, poolsByHold: PoolsByHold): Iterable<string> {
  const holdsOf = groupBy(indexed.evidence.observations.holds, ([id]) => poolsByHold.get(id));
  const firstAttempts = [...indexed.attemptsByEffect.values()].flatMap((attempts) => attempts.slice(0, 1));
  for (const [pool, attempts] of groupBy(firstAttempts, ({ runId }) => poolOf(indexed, limit, runId))) {
    if (pool === undefined) continue;
    const resumesBy = (at: number) => holdsOf.get(pool)?.filter(([, hold]) => hold.releaseAskedAt < at).length ?? 0;
    const excess = attempts.find(({ at }, earlier) => earlier >= limit.effects * (1 + resumesBy(at)));
    if (excess) yield `${nameOf(excess)} reached the ledger, although ${pool} had used up its allowance`;
  }
}

export function* checkLimits(indexed: EvidenceIndex): Iterable<string> {
  const trips = pausingTrips(indexed);
  for (const limit of limits) {
    const own = trips.filter(({ trip }) => trip.data.ruleName === limit.team);
    const poolsByHold = new Map(own.map(({ trip }) => [trip.data.tripId, poolOf(indexed, limit, trip.runId)]));
    yield* checkAdmissions(indexed, limit, poolsByHold);
    yield* checkLedger(indexed, limit, poolsByHold);
    for (const { trip, placed } of own) {
      // A run cannot complete without the effect that the trip held, unless it is an attached one that fell silent.
      const root = indexed.lineage(trip.runId).at(-1);
      const mayHaveNoRunLeft = !limit.isShared && (root?.status === "killed" || indexed.isAttached(trip.runId));
      if (!placed && !mayHaveNoRunLeft) yield `the trip ${trip.data.tripId} of run ${trip.runId} never got its hold`;
    }
  }
}
