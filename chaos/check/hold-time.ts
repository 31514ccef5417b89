import type { HoldSighting } from "../shared/observations";
import type { Delivery } from "../world/proxy";
import { type EvidenceIndex, groupBy, ROUNDING_MS, timeOf } from "./evidence-index";

/** On a busy machine a replica may not be scheduled between acknowledging a request and reading its clock. */
const SLACK_MS = 250;

/** The latest that the copy which placed the hold can have arrived. Any that was sent by then may be the one. */
function arrivalOf(deliveries: Delivery[], { createdAt }: HoldSighting): number {
  const placedOn = Date.parse(createdAt);
  const copies = deliveries.filter(({ sentOn }) => sentOn <= placedOn + ROUNDING_MS);
  return copies.length > 0 ? Math.max(...copies.map(({ arrivedOn }) => arrivedOn ?? placedOn)) : placedOn;
}

/** How long the replicas that had a copy were frozen between two times. A frozen replica cannot look at its clock. */
function frozenMs({ evidence }: EvidenceIndex, copies: Delivery[], since: number, until: number): number {
  return evidence.freezes
    .filter((freeze) => copies.some(({ replicaUrl }) => replicaUrl === freeze.replicaUrl))
    .reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, until) - Math.max(from, since)), 0);
}

/** A hold reports the time from `requestedAt` to `stoppedAt`. Neither may make the pause look quicker than it was. */
export function* checkHoldTime(indexed: EvidenceIndex): Iterable<string> {
  const { observations, deliveries, events } = indexed.evidence;
  const deliveriesOf = groupBy<Delivery, string | null>(deliveries, ({ idempotencyKey }) => idempotencyKey);
  const stopsOf = groupBy(
    events.filter(({ type }) => type === "pause.stopped"),
    ({ holdId }) => holdId,
  );
  for (const [id, { scope, idempotencyKey, sightings }] of observations.holds) {
    const [answer] = sightings;
    if (!answer) continue;
    const placedOn = Date.parse(answer.createdAt);
    if (placedOn < answer.askedOn - ROUNDING_MS || placedOn > answer.seenOn + ROUNDING_MS) {
      yield `the hold ${id} says that it took effect at a time when its caller was not waiting for it`;
    }
    const copies = deliveriesOf.get(idempotencyKey) ?? [];
    const arrivedOn = arrivalOf(copies, answer);
    const leftOutMs = Date.parse(answer.requestedAt) - arrivedOn - frozenMs(indexed, copies, arrivedOn, placedOn);
    if (leftOutMs > SLACK_MS) yield `the hold ${id} leaves out ${leftOutMs} ms that its request waited in the server`;

    // Runs come to a held effect at any time, and those that come later do not move its `stoppedAt`.
    if ("effect" in scope) continue;
    const wasThere = (runId: string | null) => Date.parse(indexed.runs.get(runId ?? "")?.createdAt ?? "") < placedOn;
    const lastStopOn = Math.max(
      placedOn,
      ...(stopsOf.get(id) ?? []).filter(({ runId }) => wasThere(runId)).map(timeOf),
    );
    for (const { stoppedAt } of sightings) {
      const earlyMs = stoppedAt === null ? 0 : lastStopOn - Date.parse(stoppedAt);
      if (earlyMs > ROUNDING_MS) yield `the hold ${id} was shown as stopped ${earlyMs} ms before its last run stopped`;
    }
  }
}
