import { sql } from "drizzle-orm";
import { jsonRows, readJson, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alertMarks, holds, runs } from "@/db/schema";
import { nameRun } from "@/lib/domain/alerts/occurrences";
import type { Occurrence } from "@/lib/domain/alerts/records";
import { causesOf, describePastDoubt, runsInDoubt } from "@/lib/domain/engine/model/doubt";
import { doubtEvidence } from "@/lib/services/engine/queries/doubt";
import { isAttached, withIds } from "@/lib/services/engine/queries/filters";
import { readWorld } from "@/lib/services/engine/queries/world";
import type { Services } from "@/lib/services/shared/context";
import { gather } from "./gather";
import { withAlertsLocked } from "./store";

/**
 * The standing holds that have not had this alert. `gather` writes the mark that this looks for, so each hold has it
 * once. Drills' holds are left out, because a drill that fails raises an alert of its own.
 */
const unalertedHolds = jsonRows<{ id: string }>(sql`
  select id from ${holds} where released_at is null and source <> 'drill'
    and not exists (select from ${alertMarks} where ${alertMarks.key} = 'stop_in_doubt:' || ${holds.id})`);

async function findDoubts(executor: Executor): Promise<Occurrence[]> {
  const holdIds = new Set((await readJson(executor, unalertedHolds)).map(({ id }) => id));
  if (holdIds.size === 0) return [];
  const world = await readWorld(executor);
  // Runs that are still pausing are left out, because an unknown effect may yet be settled while its run drains.
  const hasStopped = sql`${runs.holdIds} && ${uuidArray(holdIds)} and ${runs.status} <> 'pausing' and not ${runs.isDrill}`;
  const { facts, candidates } = await readJson(executor, doubtEvidence(world, hasStopped));
  if (candidates.length === 0) return [];
  const blockedIds = new Set(candidates.filter(({ status }) => status === "blocked").map(({ id }) => id));
  const ofAttached = sql`${isAttached} and ${withIds(candidates.map(({ id }) => id))}`;
  const attachedIds = new Set(
    await readJson(executor, sql<string[]>`array(select id from ${runs} where ${ofAttached})`),
  );
  const candidateHoldIds = new Set(candidates.flatMap((run) => run.holdIds));
  return world.holds
    .filter(({ id }) => holdIds.has(id) && candidateHoldIds.has(id))
    .flatMap((hold) => {
      const under = candidates.filter((run) => run.holdIds.includes(hold.id));
      return (
        causesOf(runsInDoubt({ facts, candidates: under }, [hold]))
          // A leak and a blocked run each have an alert of their own.
          .filter(({ kind, runId }) => kind !== "leak" && !blockedIds.has(runId))
          .map((cause) => {
            const { agent, runId } = cause;
            const run = nameRun({ agent, runId, attached: attachedIds.has(runId) });
            const message = `${run} counts as stopped, but that is not certain. ${describePastDoubt(cause)}`;
            return { kind: "stop_in_doubt" as const, message, agent, runId, holdId: hold.id };
          })
      );
    });
}

/**
 * Finds holds with a stop that is in doubt. No event marks that moment, because a doubt can arise from a stop together
 * with something that happened long before, or to another run.
 */
export async function watchDoubts(services: Services): Promise<void> {
  if ((await findDoubts(services.db.orm)).length === 0) return;
  await withAlertsLocked(services, async (tx) => gather(tx, await findDoubts(tx)));
}
