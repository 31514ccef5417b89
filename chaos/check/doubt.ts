import type { Sighting } from "../shared/observations";
import {
  type EvidenceIndex,
  lastedThrough,
  type OperationEvent,
  operationOf,
  type Period,
  ROUNDING_MS,
  stopsEffect,
} from "./evidence-index";

type Unknown = Period & { from: OperationEvent };

/** The times for which an effect was unknown, listed under its own run and under each ancestor. */
function unknownsByRun(indexed: EvidenceIndex): Map<string, Unknown[]> {
  const byRun = new Map<string, Unknown[]>();
  for (const events of indexed.eventsByEffect.values()) {
    for (const [index, from] of events.entries()) {
      if (from.type !== "effect.unknown") continue;
      const until = events.slice(index).find(({ type }) => type === "effect.resolved" || type === "operation.started");
      for (const { id } of indexed.lineage(from.runId)) byRun.set(id, [...(byRun.get(id) ?? []), { from, until }]);
    }
  }
  return byRun;
}

/** Each time that an operator read `paused` while an effect of the run, or of a descendant, was unknown. */
export function sightingsOverUnknowns(indexed: EvidenceIndex): { sighting: Sighting; effect: OperationEvent }[] {
  const unknowns = unknownsByRun(indexed);
  return indexed.evidence.observations.sightings
    .filter(({ status }) => status === "paused")
    .flatMap((sighting) =>
      (unknowns.get(sighting.id) ?? [])
        .filter((unknown) => lastedThrough(unknown, sighting))
        .map(({ from }) => ({ sighting, effect: from })),
    );
}

function* checkRuns(indexed: EvidenceIndex): Iterable<string> {
  for (const { sighting, effect } of sightingsOverUnknowns(indexed)) {
    const { id, doubts, isClean } = sighting;
    if (!isClean && doubts.some(({ kind, runId }) => kind === "unknown_effect" && runId === effect.runId)) continue;
    const whose = id === effect.runId ? "its own" : "a descendant's";
    yield `run ${id} was shown as paused with no doubt of ${whose} unknown effect: ${operationOf(effect)}`;
  }
}

function* checkHolds(indexed: EvidenceIndex): Iterable<string> {
  const unknowns = [...unknownsByRun(indexed)];
  for (const [holdId, { scope, sightings }] of indexed.evidence.observations.holds) {
    for (const sighting of sightings.filter(({ stoppedAt, inDoubt }) => stoppedAt !== null && inDoubt === 0)) {
      const isHeld = (runId: string): boolean => {
        const finishedAt = indexed.runs.get(runId)?.finishedAt;
        return (
          (!finishedAt || Date.parse(finishedAt) > sighting.seenOn + ROUNDING_MS) && indexed.isInScope(runId, scope)
        );
      };
      // A hold on one effect covers only the run that is at it, and not that run's ancestors.
      const isCovered = (runId: string, { from }: Unknown): boolean =>
        !("effect" in scope) || (from.runId === runId && stopsEffect(scope, from.data.label));
      const found = unknowns.find(
        ([runId, all]) => all.some((each) => lastedThrough(each, sighting) && isCovered(runId, each)) && isHeld(runId),
      );
      if (found)
        yield `the hold ${holdId} was shown as stopped with no doubt, over an unknown effect of run ${found[0]}`;
    }
  }
}

export function* checkDoubt(indexed: EvidenceIndex): Iterable<string> {
  yield* checkRuns(indexed);
  yield* checkHolds(indexed);
}
