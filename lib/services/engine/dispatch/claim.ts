import { count, isNotNull, or, sql } from "drizzle-orm";
import { runs } from "@/db/schema";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { assign } from "@/lib/domain/engine/run/ownership";
import { avoidedWorker, countKinds, ofKind } from "@/lib/services/engine/queries/run-kinds";
import { lockWorker, readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { limits, type WorkerMessage } from "@/sdk/src/protocol";
import { loadAssignments } from "./assignments";
import { type Offer, planOffers } from "./plan-offers";

/** Times are stored to the millisecond, so the clock is compared that way too. */
const isReady = sql`${runs.readyAt} <= statement_timestamp()::timestamptz(3)`;

/** Which of the ready runs to offer to the workers whose streams this process holds. */
export async function planClaims(
  { db }: Services,
  connectionIds: Set<string>,
): Promise<(Offer & { connectionId: string })[]> {
  // Unlike a count, this marks the index entries that earlier claims left dead, so that the next look skips them.
  const isAnyReady = sql`(select min(ready_at) from ${runs}) <= statement_timestamp()::timestamptz(3)`;
  const ready = await countKinds(db.orm, sql`${isAnyReady} and ${isReady}`);
  if (ready.length === 0) return [];
  const local = (await readAvailableWorkers(db.orm)).filter(({ connectionId }) => connectionIds.has(connectionId));
  const loads = await db.orm
    .select({ workerId: runs.workerId, owned: count() })
    .from(runs)
    .where(isNotNull(runs.workerId))
    .groupBy(runs.workerId);
  const candidates = local.map((worker) => ({
    ...worker,
    owned: loads.find(({ workerId }) => workerId === worker.id)?.owned ?? 0,
  }));
  return planOffers(ready, candidates).flatMap((offer) =>
    local.filter(({ id }) => id === offer.workerId).map(({ connectionId }) => ({ ...offer, connectionId })),
  );
}

function fitsOnStream({ run }: RunDraft): boolean {
  return run.stateBytes + run.journalBytes <= limits.inlineAssignmentBytes;
}

/** Gives the worker its runs, each under a new epoch, and answers with the messages that tell it so. */
export function claimRuns(services: Services, offer: Offer & { connectionId: string }): Promise<WorkerMessage[]> {
  return transact(services, "shared", async (unit) => {
    const worker = await lockWorker(unit.tx, offer.workerId);
    if (
      worker?.connectionId !== offer.connectionId ||
      worker.status !== "connected" ||
      !worker.accepting ||
      worker.draining
    )
      return [];
    const isWelcome = sql`${avoidedWorker} is distinct from ${worker.id}::uuid`;
    const ready = await unit.lockRuns(sql`${isReady} and ${isWelcome} and ${or(...offer.kinds.map(ofKind))}`, {
      limit: offer.limit,
      fromQueue: true,
    });
    // A hold may have committed without having reached these rows.
    const claimed = ready.filter((draft) => !draft.isHeld && !draft.openPause);
    for (const draft of claimed) assign(draft, worker);

    const assignments = await loadAssignments(unit.tx, claimed.filter(fitsOnStream));
    return [
      ...assignments.map((assignment): WorkerMessage => ({ type: "assign", assignment })),
      ...claimed
        .filter((draft) => !fitsOnStream(draft))
        .map(({ run }): WorkerMessage => ({ type: "fetch", runId: run.id, epoch: run.epoch })),
    ];
  });
}
