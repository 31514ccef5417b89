import { and, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { workers } from "@/db/schema";
import { isConnected } from "@/lib/services/engine/queries/workers";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller, Services } from "@/lib/services/shared/context";
import { id } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import type { HeartbeatAnswer } from "@/sdk/src/protocol";

export const heartbeatInput = z.object({ workerId: id, accepting: z.boolean() });

export function heartbeatMsOf({ workerTimeoutMs }: Services): number {
  return Math.ceil(workerTimeoutMs / 5);
}

/** A run whose effects were aborted may have to wait this long for its next worker. */
const LONGEST_ADMISSION_MS = 6000;

/** Two heartbeats. A worker is lost after five, so as a rule its admissions have expired by then and cost no wait. */
export function admissionMsOf(services: Services): number {
  return Math.min(2 * heartbeatMsOf(services), LONGEST_ADMISSION_MS);
}

export async function heartbeat(caller: Caller, given: unknown): Promise<HeartbeatAnswer> {
  authorise(caller, "work");
  const { workerId, accepting } = parse(heartbeatInput, given);
  const seen = await caller.db.orm
    .update(workers)
    // A worker never takes back its wish to stop, so an older heartbeat that arrives late must not either.
    .set({ lastSeenAt: sql`clock_timestamp()`, accepting: sql`${workers.accepting} and ${accepting}` })
    .where(and(eq(workers.id, workerId), eq(workers.actorId, caller.actor.id), isConnected))
    .returning({ id: workers.id });
  return { registered: seen.length > 0 };
}
