import { randomUUID } from "node:crypto";
import { createClient } from "pausepoint/sdk";
import type { World } from "../world/world";
import type { Operator } from "./operator";

/** The default pause budget. It is also longer than any other fault that may be affecting the replica. */
const TIMEOUT_MS = 30_000;
const ANSWER_MS = 5000;
/** One Pause could get through by chance, on the only sound connection of a pool. */
const IN_A_ROW = 3;

const scope = { agent: "nobody" };

/**
 * Presses Pause on one replica, bypassing the proxy, until that works several times in a row. The holds are released in
 * the background.
 */
export async function probeReplica(
  operator: Operator,
  slot: World["replicas"][number],
  after: string,
  inBackground: (job: Promise<void>) => void,
): Promise<void> {
  const replica = slot.current;
  if (!replica) return;
  const direct = createClient({ ...operator.server, url: replica.url });
  const startedAt = performance.now();
  let inARow = 0;
  while (inARow < IN_A_ROW && performance.now() - startedAt < TIMEOUT_MS) {
    const request = { idempotencyKey: randomUUID(), askedOn: Date.now() };
    try {
      await direct.pause(scope, { idempotencyKey: request.idempotencyKey, signal: AbortSignal.timeout(ANSWER_MS) });
      inARow++;
    } catch {
      inARow = 0;
    }
    // A request that failed may have placed its hold all the same. Sending it again tells which hold to release.
    inBackground(operator.hold(scope, request).then((id) => operator.release(id)));
    if (slot.current !== replica) return;
  }
  const waitedMs = Math.round(performance.now() - startedAt);
  operator.observations.probes.push({ replica: replica.name, after, gotThrough: inARow === IN_A_ROW, waitedMs });
}
