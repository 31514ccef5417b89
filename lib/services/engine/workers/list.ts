import { and, desc, ne, sql } from "drizzle-orm";
import { workers } from "@/db/schema";
import { fleetOperations, type WorkerView } from "@/lib/contract/engine/fleet";
import { iso } from "@/lib/domain/shared/time";
import { countOwnedRuns, isConnected } from "@/lib/services/engine/queries/workers";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";
import type { Page } from "@/sdk/src/protocol";

const DEPARTED_LISTED = 20;

/** Every connected worker by name, then the last few to have gone. */
export async function listWorkers(caller: Caller, input: unknown): Promise<Page<WorkerView>> {
  authorise(caller, "read");
  const { agent } = parse(fleetOperations.listWorkers.input, input);
  const { orm } = caller.db;
  const ofAgent = agent
    ? sql`${workers.agents} @> jsonb_build_array(jsonb_build_object('name', ${agent}::text))`
    : undefined;
  const connected = await orm.select().from(workers).where(and(ofAgent, isConnected)).orderBy(workers.name, workers.id);
  const departed = await orm
    .select()
    .from(workers)
    .where(and(ofAgent, ne(workers.status, "connected")))
    .orderBy(desc(workers.lastSeenAt))
    .limit(DEPARTED_LISTED);
  const runsOf = await countOwnedRuns(orm);
  const items = [...connected, ...departed].map((worker): WorkerView => {
    const { id, name, build, concurrency, status, accepting, draining } = worker;
    return {
      id,
      name,
      build,
      concurrency,
      status,
      accepting,
      draining,
      agents: worker.agents.map(({ name, version }) => ({ name, version })),
      runs: runsOf.get(id) ?? 0,
      firstSeenAt: iso(worker.firstSeenAt),
      lastSeenAt: iso(worker.lastSeenAt),
    };
  });
  return { items, nextCursor: null };
}
