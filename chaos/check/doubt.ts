import type { Sighting } from "../shared/observations";
import { type CaseFile, lastedThrough, type OperationEvent, operationOf, ROUNDING_MS, type Spell } from "./case-file";

type Unknown = Spell & { from: OperationEvent };

/** The times for which an effect was unknown, listed under its own run and under each ancestor. */
function unknownsByRun(file: CaseFile): Map<string, Unknown[]> {
  const byRun = new Map<string, Unknown[]>();
  for (const events of file.eventsByEffect.values()) {
    for (const [index, from] of events.entries()) {
      if (from.type !== "effect.unknown") continue;
      const until = events.slice(index).find(({ type }) => type === "effect.resolved" || type === "operation.started");
      for (const { id } of file.lineage(from.runId)) byRun.set(id, [...(byRun.get(id) ?? []), { from, until }]);
    }
  }
  return byRun;
}

/** Each time that an operator read `paused` while an effect of the run, or of a descendant, was unknown. */
export function sightingsOverUnknowns(file: CaseFile): { sighting: Sighting; effect: OperationEvent }[] {
  const unknowns = unknownsByRun(file);
  return file.evidence.diary.sightings
    .filter(({ status }) => status === "paused")
    .flatMap((sighting) =>
      (unknowns.get(sighting.id) ?? [])
        .filter((unknown) => lastedThrough(unknown, sighting))
        .map(({ from }) => ({ sighting, effect: from })),
    );
}

function* checkRuns(file: CaseFile): Iterable<string> {
  for (const { sighting, effect } of sightingsOverUnknowns(file)) {
    const { id, doubts, isClean } = sighting;
    if (!isClean && doubts.some(({ kind, runId }) => kind === "unknown_effect" && runId === effect.runId)) continue;
    const whose = id === effect.runId ? "its own" : "a descendant's";
    yield `run ${id} was shown as paused with no doubt of ${whose} unknown effect: ${operationOf(effect)}`;
  }
}

function* checkHolds(file: CaseFile): Iterable<string> {
  const unknowns = [...unknownsByRun(file)];
  for (const [holdId, { scope, sightings }] of file.evidence.diary.holds) {
    for (const sighting of sightings.filter(({ stoppedAt, inDoubt }) => stoppedAt !== null && inDoubt === 0)) {
      const isHeld = (runId: string): boolean => {
        const finishedAt = file.runs.get(runId)?.finishedAt;
        return (!finishedAt || Date.parse(finishedAt) > sighting.seenOn + ROUNDING_MS) && file.isInScope(runId, scope);
      };
      const found = unknowns.find(([runId, all]) => all.some((each) => lastedThrough(each, sighting)) && isHeld(runId));
      if (found)
        yield `the hold ${holdId} was shown as stopped with no doubt, over an unknown effect of run ${found[0]}`;
    }
  }
}

export function* checkDoubt(file: CaseFile): Iterable<string> {
  yield* checkRuns(file);
  yield* checkHolds(file);
}
