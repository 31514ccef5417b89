import { and, eq, sql } from "drizzle-orm";
import { workers } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import { isConnected } from "@/lib/services/engine/queries/workers";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { HeartbeatAnswer } from "@/sdk/src/protocol";

export function heartbeatMsOf({ workerTimeoutMs }: Services): number {
  return Math.ceil(workerTimeoutMs / 5);
}

/**
 * A run that was taken from its worker gets no new owner until its admissions have expired, so this bounds that wait.
 */
const LONGEST_ADMISSION_MS = 6000;

/**
 * How long a worker may take to start an effect after the gate has admitted it: two heartbeats. A worker counts as lost
 * after five, so by then its admissions have usually expired, and its runs can move at once.
 */
export function admissionMsOf(services: Services): number {
  return Math.min(2 * heartbeatMsOf(services), LONGEST_ADMISSION_MS);
}

export async function heartbeat(caller: Caller, given: unknown): Promise<HeartbeatAnswer> {
  authorise(caller, "work");
  const { workerId, accepting } = parse(workerProtocolOperations.heartbeat.input, given);
  const seen = await caller.db.orm
    .update(workers)
    // Once a worker has said that it accepts no more runs, it never accepts any again. An older heartbeat that arrives
    // late must not undo that.
    .set({ lastSeenAt: sql`clock_timestamp()`, accepting: sql`${workers.accepting} and ${accepting}` })
    .where(and(eq(workers.id, workerId), eq(workers.actorId, caller.actor.id), isConnected))
    .returning({ id: workers.id });
  return { registered: seen.length > 0 };
}
