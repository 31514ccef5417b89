import { or, sql } from "drizzle-orm";
import { pauses, runs } from "@/db/schema";
import { RECONNECT_MS } from "@/lib/domain/engine/model/outages";
import { Presence } from "@/lib/domain/engine/model/presence";
import { withIds } from "@/lib/services/engine/queries/filters";
import { readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { readWorld } from "@/lib/services/engine/queries/world";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";

const CHUNK = 500;

const isUnjudged = sql`${runs.awaitingProof} and exists (
  select from ${pauses} where ${pauses.id} = ${runs.pauseId} and ${pauses.resumeOutcome} is null)`;

/** How long one replica has seen each agent without a worker that takes runs. */
class WorkerAbsence {
  private readonly lastOfferedAt = new Map<string, number>();
  private watchedSince = 0;

  /**
   * `watchedSince` is when workers could connect again after the server's last outage. Absence before that does not
   * count.
   */
  observe(now: number, offeredAgents: string[], watchedSince: number): void {
    for (const agent of offeredAgents) this.lastOfferedAt.set(agent, now);
    this.watchedSince = watchedSince;
  }

  since(agent: string): number {
    return Math.max(this.watchedSince, this.lastOfferedAt.get(agent) ?? 0);
  }
}

/**
 * Fails the resumes of released runs that no worker has taken in time. No worker reports on such a run and no deadline
 * falls due, so nothing else would settle it.
 */
async function failUnclaimedResumes(services: Services, presence: Presence, absence: WorkerAbsence): Promise<void> {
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

  await transact(services, "none", async (unit) => {
    for (const draft of await unit.lockRuns(withIds(due.map(({ id }) => id))))
      draft.noWorkerSince = absence.since(draft.run.agent);
  });
}

const EVERY_MS = 1000;
/** A gap of more than this between two passes is an outage. */
const OUTAGE_MS = EVERY_MS + 2000;

export function unclaimedResumesJob(): Job {
  const presence = new Presence(OUTAGE_MS);
  const absence = new WorkerAbsence();
  return {
    name: "fail unclaimed resumes",
    everyMs: EVERY_MS,
    run: (services) => failUnclaimedResumes(services, presence, absence),
  };
}
