import { type CaseFile, isAdmission, nameOf, operationOf } from "./case-file";

export function* checkGate(file: CaseFile): Iterable<string> {
  for (const [event, holdOn] of file.withHolds()) {
    if (isAdmission(event) && holdOn()) yield `${operationOf(event)} was admitted under the hold ${holdOn()}`;
  }

  // The same without the server's word: asked for after the hold was acknowledged, and performed before its release.
  const holds = [...file.evidence.diary.holds];
  for (const attempt of file.evidence.attempts) {
    for (const [id, { scope, acknowledgedAt, releaseAskedAt }] of holds) {
      if (acknowledgedAt < attempt.askedAt && attempt.at < releaseAskedAt && file.isInScope(attempt.runId, scope)) {
        yield `${nameOf(attempt)} reached the ledger under the hold ${id}`;
      }
    }
  }
}
