import { checkDoubt } from "./doubt";
import {
  type EvidenceIndex,
  groupBy,
  isAboutEffect,
  labelOf,
  nameOf,
  ROUNDING_MS,
  stopsEffect,
} from "./evidence-index";

interface Standing {
  isOwned: boolean;
  isBlocked: boolean;
  /** Effects that began and have no recorded end. One that failed has an end, and `checkDoubt` looks after it. */
  open: Set<string>;
}

function* checkStops(indexed: EvidenceIndex): Iterable<string> {
  const standings = new Map<string | null, Standing>();
  const releasedAt = new Map(
    indexed.evidence.events.flatMap(({ type, data, at }) => (type === "pause.released" ? [[data.pauseId, at]] : [])),
  );
  for (const [event, holdOn] of indexed.withHolds()) {
    const { runId } = event;
    const run = standings.get(runId) ?? { isOwned: false, isBlocked: false, open: new Set() };
    standings.set(runId, run);
    if (event.type === "run.assigned" || event.type === "run.unassigned") run.isOwned = event.type === "run.assigned";
    if ((event.type === "run.blocked" || event.type === "run.unblocked") && event.data.code === "effect_unknown") {
      run.isBlocked = event.type === "run.blocked";
    }
    if (isAboutEffect(event)) {
      if (event.type === "operation.started") run.open.add(event.data.key);
      if (event.type === "operation.ended" || event.type === "effect.resolved") run.open.delete(event.data.key);
    }
    if (event.type !== "pause.stopped" || ["finished", "killed"].includes(event.data.outcome)) continue;
    if (run.isOwned) yield `run ${runId} stopped pausing at event ${event.id}, while a worker had it`;
    // A pause that is released in the commit that stops it never leaves its run paused. A hold that was committing at
    // the same moment can come earlier in the log, and then gives the run another pause, which is checked in its turn.
    const leavesRunPaused = releasedAt.get(event.data.pauseId) !== event.at;
    if (run.open.size > 0 && !run.isBlocked && leavesRunPaused && holdOn()) {
      yield `run ${runId} was paused at event ${event.id}, with "${[...run.open]}" open`;
    }
  }
}

/** From the moment at which an operator read `paused` until its last hold's release was asked for, nothing may land. */
function* checkSightings(indexed: EvidenceIndex): Iterable<string> {
  const { sightings, holds } = indexed.evidence.observations;
  const seenPaused = groupBy(
    sightings.filter(({ status }) => status === "paused"),
    ({ id }) => id,
  );
  for (const attempt of indexed.evidence.attempts) {
    /** A hold on one effect leaves a paused run's children at work. */
    const isKeptBy = (holdId: string, seenRunId: string): boolean => {
      const hold = holds.get(holdId);
      return !!hold && attempt.at < hold.releaseAskedAt && (seenRunId === attempt.runId || !("effect" in hold.scope));
    };
    const sighting = indexed
      .lineage(attempt.runId)
      .flatMap(({ id }) => seenPaused.get(id) ?? [])
      .find(({ id, seenAt, holdIds }) => seenAt < attempt.at && holdIds.some((holdId) => isKeptBy(holdId, id)));
    if (!sighting) continue;
    // An attached run is paused once its effect's end is overdue, and must then say that the effect may still land.
    if (indexed.isAttached(attempt.runId) && sighting.doubts?.some(({ kind }) => kind === "unknown_effect")) continue;
    // Nothing can stop a function that had begun on a worker that was given up for lost. It must show as a leak.
    if (indexed.wasUnstoppable(attempt) && (attempt.outcome === "refused" || indexed.isReportedIfPossible(attempt)))
      continue;
    yield `${nameOf(attempt)} reached the ledger while run ${sighting.id} was shown as paused`;
  }
}

/** A hold on one effect says for itself that it has stopped, since most runs under it are never paused. */
function* checkHeldEffects(indexed: EvidenceIndex): Iterable<string> {
  const { observations, attempts } = indexed.evidence;
  for (const [id, { scope, sightings, releaseAskedAt }] of observations.holds) {
    if (!("effect" in scope)) continue;
    for (const attempt of attempts) {
      const { at, runId, outcome } = attempt;
      const stop = sightings.findLast(({ stoppedAt, seenAt }) => stoppedAt !== null && seenAt < at);
      if (!stop || outcome !== "landed" || at > releaseAskedAt) continue;
      if (!stopsEffect(scope, labelOf(attempt)) || !indexed.isInScope(runId, scope)) continue;
      // A hold does not cover a run that was killed, or that ended for its silence.
      const hadFinished = Date.parse(indexed.runs.get(runId)?.finishedAt ?? "") <= stop.seenOn + ROUNDING_MS;
      const isExcused = stop.inDoubt > 0 || hadFinished || indexed.isReportedIfPossible(attempt);
      if (isExcused && indexed.wasUnstoppable(attempt)) continue;
      yield `${nameOf(attempt)} landed after the hold ${id} on that effect was shown as stopped`;
    }
  }
}

export function* checkPaused(indexed: EvidenceIndex): Iterable<string> {
  yield* checkStops(indexed);
  yield* checkSightings(indexed);
  yield* checkHeldEffects(indexed);
  yield* checkDoubt(indexed);
}
