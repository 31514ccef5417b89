import { type EvidenceIndex, isAdmission, labelOf, nameOf, operationOf, stopsEffect } from "./evidence-index";

export function* checkGate(indexed: EvidenceIndex): Iterable<string> {
  for (const [event, holdOn] of indexed.withHolds()) {
    if (isAdmission(event) && holdOn()) yield `${operationOf(event)} was admitted under the hold ${holdOn()}`;
  }

  // The same check without relying on the server's log: an effect that was asked for after a hold was acknowledged must
  // not be performed before that hold's release.
  const holds = [...indexed.evidence.observations.holds];
  for (const attempt of indexed.evidence.attempts) {
    for (const [id, { scope, acknowledgedAt, releaseAskedAt }] of holds) {
      if (!stopsEffect(scope, labelOf(attempt))) continue;
      if (acknowledgedAt < attempt.askedAt && attempt.at < releaseAskedAt && indexed.isInScope(attempt.runId, scope)) {
        yield `${nameOf(attempt)} reached the ledger under the hold ${id}`;
      }
    }
  }
}
