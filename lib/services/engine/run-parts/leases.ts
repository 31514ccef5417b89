import { and, desc, eq, ne } from "drizzle-orm";
import { leases } from "@/db/schema";
import { type LeaseView, runPartOperations } from "@/lib/contract/engine/run-parts";
import { iso } from "@/lib/domain/shared/time";
import { findRun } from "@/lib/services/engine/queries/runs";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

const RELEASED_LISTED = 5;

/** Every lease that the run holds or has lost, and then the last few that it gave back. */
export async function listLeases(caller: Caller, input: unknown): Promise<Page<LeaseView>> {
  authorise(caller, "read");
  const { runId } = parse(runPartOperations.listLeases.input, input);
  const { orm } = caller.db;
  await findRun(orm, runId);
  const ofRun = eq(leases.runId, runId);
  const claimed = await orm
    .select()
    .from(leases)
    .where(and(ofRun, ne(leases.status, "released")))
    .orderBy(leases.name, leases.id);
  const released = await orm
    .select()
    .from(leases)
    .where(and(ofRun, eq(leases.status, "released")))
    .orderBy(desc(leases.expiresAt))
    .limit(RELEASED_LISTED);
  const items = [...claimed, ...released].map(({ id, name, status, onPause, ttlMs, expiresAt }) => ({
    id,
    name,
    status,
    onPause,
    ttlMs,
    expiresAt: iso(expiresAt),
  }));
  return { items, nextCursor: null };
}
