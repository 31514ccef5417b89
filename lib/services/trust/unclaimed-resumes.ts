import { or, sql } from "drizzle-orm";
import { pauses, runs } from "@/db/schema";
import type { Presence } from "@/lib/domain/presence";
import { RECONNECT_MS } from "@/lib/domain/run/deadlines";
import type { WorkerAbsence } from "@/lib/domain/trust/worker-absence";
import type { Services } from "@/lib/services/context";
import { transact } from "@/lib/services/engine/transact";
import { readWorld } from "@/lib/services/engine/world";
import { withIds } from "@/lib/services/runs/filters";
import { readAvailableWorkers } from "@/lib/services/workers/find";

const CHUNK = 500;

const isUnjudged = sql`${runs.awaitingProof} and exists (
  select from ${pauses} where ${pauses.id} = ${runs.pauseId} and ${pauses.resumeOutcome} is null)`;

/** Settles the released runs that no worker has come for, which nothing else would touch. */
export async function reviewUnclaimedResumes(
  services: Services,
  presence: Presence,
  absence: WorkerAbsence,
): Promise<void> {
  const { orm } = services.db;
  const offered = (await readAvailableWorkers(orm)).flatMap(({ agents }) => agents.map(({ name }) => name));
  const { now, agents, settingsOf } = await readWorld(orm);
  absence.observe(now, offered, presence.backSince(now) + RECONNECT_MS);

  const hasWaited = or(
    ...agents.flatMap(({ name }) => {
      const { resumeTimeoutMs } = settingsOf(name);
      if (now - absence.since(name) < resumeTimeoutMs) return [];
      return sql`(${runs.agent} = ${name} and ${runs.readyAt} <= now() - ${resumeTimeoutMs}::float8 * interval '1 ms')`;
    }),
  );
  if (!hasWaited) return;
  const due = await orm.select({ id: runs.id }).from(runs).where(sql`${hasWaited} and ${isUnjudged}`).limit(CHUNK);
  if (due.length === 0) return;

  await transact(services, "shared", async (unit) => {
    for (const draft of await unit.lockRuns(withIds(due.map(({ id }) => id))))
      draft.noWorkerSince = absence.since(draft.run.agent);
  });
}
