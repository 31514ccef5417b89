import { randomUUID } from "node:crypto";
import { createClient } from "pausepoint/sdk";
import type { World } from "../world/world";
import type { Desk } from "./desk";

/** The default budget. It also outlasts the other faults that may be striking the replica. */
const PATIENCE_MS = 30_000;
const ANSWER_MS = 5000;
/** One Pause could get through by chance, on the only sound connection of a pool. */
const IN_A_ROW = 3;

const scope = { agent: "nobody" };

/** Presses Pause on one replica, past the proxy, until that works every time. `employ` runs the clearing up. */
export async function probeReplica(
  desk: Desk,
  seat: World["replicas"][number],
  after: string,
  employ: (job: Promise<void>) => void,
): Promise<void> {
  const replica = seat.current;
  if (!replica) return;
  const direct = createClient({ ...desk.server, url: replica.url });
  const startedAt = performance.now();
  let inARow = 0;
  while (inARow < IN_A_ROW && performance.now() - startedAt < PATIENCE_MS) {
    const request = { idempotencyKey: randomUUID(), askedOn: Date.now() };
    try {
      await direct.pause(scope, { idempotencyKey: request.idempotencyKey, signal: AbortSignal.timeout(ANSWER_MS) });
      inARow++;
    } catch {
      inARow = 0;
    }
    // A request that failed may have placed its hold all the same. Sending it again tells which hold to release.
    employ(desk.hold(scope, request).then((id) => desk.release(id)));
    if (seat.current !== replica) return;
  }
  const waitedMs = Math.round(performance.now() - startedAt);
  desk.diary.probes.push({ replica: replica.name, after, gotThrough: inARow === IN_A_ROW, waitedMs });
}
