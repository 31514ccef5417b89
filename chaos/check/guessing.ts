import { type CaseFile, groupBy, type OperationEvent } from "./case-file";

/** Whether an effect that is not idempotent may be admitted once more, given what came last in its record. */
function mayBeDoneAgain(file: CaseFile, name: string, last: OperationEvent): boolean {
  if (last.type === "effect.resolved") return !last.data.happened;
  const attempt = file.attemptsByEffect.get(name)?.find(({ entry }) => entry === last.data.label);
  return last.type === "operation.ended" && attempt?.outcome === "refused";
}

function* checkAdmissions(file: CaseFile): Iterable<string> {
  for (const [name, all] of file.eventsByEffect) {
    const events = all.filter(({ type }) => type !== "effect.held");
    for (const [index, event] of events.entries()) {
      if (event.type !== "operation.started") continue;
      const [last, next] = [events[index - 1], events[index + 1]];
      if (last && event.data.key !== "idempotent" && !mayBeDoneAgain(file, name, last)) {
        yield `${name} was admitted again after ${last.type}, with nobody's word that it had not happened`;
      }
      if (next?.type !== "operation.ended" && next?.type !== "effect.unknown") {
        yield `${name} began at event ${event.id}, and neither ended nor became unknown`;
      }
    }
  }
}

function* checkLandings(file: CaseFile): Iterable<string> {
  for (const [name, attempts] of file.attemptsByEffect) {
    if (groupBy(attempts, ({ idempotencyKey }) => idempotencyKey).size > 1) yield `${name} changed its idempotency key`;
    const landed = attempts.filter(({ outcome }) => outcome === "landed");
    const late = landed.filter((attempt) => file.isOrphan(attempt) && file.outlivedDenial(attempt));
    if (landed.length - late.length > 1) yield `${name} landed ${landed.length} times`;
    if (!late.every((attempt) => file.isOwnedUpTo(attempt))) {
      yield `${name} landed after its reconcile had said no, and does not show as a leak`;
    }
  }
}

export function* checkGuessing(file: CaseFile): Iterable<string> {
  yield* checkAdmissions(file);
  yield* checkLandings(file);
}
