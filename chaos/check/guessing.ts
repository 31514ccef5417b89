import { kindOf } from "../shared/workload";
import type { Attempt } from "../world/ledger";
import { type EvidenceIndex, groupBy, nameOf, type OperationEvent } from "./evidence-index";

/** Whether an effect that is not idempotent may be admitted once more, given what came last in its record. */
function mayBeDoneAgain(indexed: EvidenceIndex, name: string, last: OperationEvent): boolean {
  if (last.type === "effect.resolved") return !last.data.happened;
  if (last.type !== "operation.ended") return false;
  const attempt = indexed.attemptsByEffect.get(name)?.find((each) => indexed.eventsAfterAdmission(each)[0] === last);
  // An admission that expired is dropped, and then no attempt may have reached the ledger under it.
  return last.data.status === "dropped" ? !attempt : attempt?.outcome === "refused" && attempt.answered;
}

function* checkAdmissions(indexed: EvidenceIndex): Iterable<string> {
  for (const [name, all] of indexed.eventsByEffect) {
    const events = all.filter(({ type }) => type !== "effect.held");
    for (const [index, event] of events.entries()) {
      if (event.type !== "operation.started") continue;
      const [last, next] = [events[index - 1], events[index + 1]];
      if (last && kindOf(event.data.key) !== "idempotent" && !mayBeDoneAgain(indexed, name, last)) {
        yield `${name} was admitted again after ${last.type}, with nobody's word that it had not happened`;
      }
      if (next?.type !== "operation.ended" && next?.type !== "effect.unknown") {
        yield `${name} began at event ${event.id}, and neither ended nor became unknown`;
      }
    }
  }
}

/** The worker saw the connection break. Whether or not its step caught that, the log must say that nobody knows. */
function* checkAmbiguity(indexed: EvidenceIndex): Iterable<string> {
  for (const attempt of indexed.evidence.attempts) {
    if (attempt.answered || kindOf(attempt.key) === "idempotent") continue;
    const [end, next] = indexed.eventsAfterAdmission(attempt);
    if (end?.type === "operation.ended" && next?.type !== "effect.unknown") {
      yield `${nameOf(attempt)} was hung up on, and did not become unknown`;
    }
  }
}

function* checkBeginnings(indexed: EvidenceIndex): Iterable<string> {
  for (const attempt of indexed.evidence.attempts) {
    if (indexed.beganTooLate(attempt)) yield `${nameOf(attempt)} was begun on an admission that had been given up`;
  }
}

/** All the tries at one payment count as one effect, whatever their keys. */
function* checkLandings(indexed: EvidenceIndex): Iterable<string> {
  for (const [name, attempts] of indexed.attemptsByEffect) {
    if (groupBy(attempts, ({ idempotencyKey }) => idempotencyKey).size > 1) yield `${name} changed its idempotency key`;
  }
  for (const [name, landed] of landingsOf(indexed.evidence.attempts)) {
    const late = landed.filter((attempt) => indexed.outlivedDenial(attempt));
    if (landed.length - late.length > 1) yield `${name} landed ${landed.length} times`;
    if (!late.every((attempt) => indexed.isReportedIfPossible(attempt))) {
      yield `${name} landed after its reconcile had said no, and does not show as a leak`;
    }
  }
}

export function landingsOf(attempts: Attempt[]): Map<string, Attempt[]> {
  const landed = attempts.filter(({ outcome }) => outcome === "landed");
  return groupBy(landed, (attempt) => attempt.order ?? nameOf(attempt));
}

export function* checkGuessing(indexed: EvidenceIndex): Iterable<string> {
  yield* checkAdmissions(indexed);
  yield* checkAmbiguity(indexed);
  yield* checkBeginnings(indexed);
  yield* checkLandings(indexed);
}
