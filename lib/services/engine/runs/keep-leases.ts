import { randomInt } from "node:crypto";
import { asc, lte, sql } from "drizzle-orm";
import { leases } from "@/db/schema";
import { leasePayloadNames } from "@/lib/domain/engine/run/assignment";
import { issueLeaseTask } from "@/lib/domain/engine/run/leases";
import { loadPayloads } from "@/lib/services/engine/payloads/store";
import { withIds } from "@/lib/services/engine/queries/filters";
import { readConnectedWorkers } from "@/lib/services/engine/queries/workers";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";

const CHUNK = 500;

/** Asks a worker of the agent to renew, or to give back, each lease that is due. */
export async function keepLeases(services: Services): Promise<void> {
  const { orm } = services.db;
  const due = await orm
    .select({ runId: leases.runId })
    .from(leases)
    .where(lte(leases.dueAt, sql`clock_timestamp()`))
    .orderBy(asc(leases.dueAt))
    .limit(CHUNK);
  if (due.length === 0) return;
  const workers = await readConnectedWorkers(orm);

  await transact(services, "none", async (unit) => {
    const drafts = await unit.lockRuns(withIds(due.map(({ runId }) => runId)));
    await loadPayloads(unit.tx, drafts, leasePayloadNames);
    for (const draft of drafts) {
      const able = workers.filter(({ agents }) => agents.some(({ name }) => name === draft.run.agent));
      for (const lease of draft.leases.filter(({ dueAt }) => dueAt !== null && dueAt <= draft.now)) {
        // The worker is chosen at random, so that one which has died unnoticed does not get every try.
        issueLeaseTask(draft, lease, able.length > 0 ? able[randomInt(able.length)]?.id : undefined);
      }
    }
  });
}
