import { or, type SQL, sql } from "drizzle-orm";
import { runs } from "@/db/schema";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { assign } from "@/lib/domain/engine/run/ownership";
import { settle } from "@/lib/domain/engine/run/settle";
import { unindexed } from "@/lib/services/engine/queries/filters";
import { avoidedWorker, countKinds, ofKind } from "@/lib/services/engine/queries/run-kinds";
import { countOwnedRuns, lockWorker, readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { SLICE_RUNS } from "@/lib/services/engine/transaction/slices";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { limits, type WorkerMessage } from "@/sdk/src/protocol";
import { loadAssignments } from "./assignments";
import { type Offer, planOffers } from "./plan-offers";

export type PlannedOffer = Offer & { connectionId: string };

/** Times are stored to the millisecond, so the clock is compared that way too. */
const isReady = sql`${runs.readyAt} <= statement_timestamp()::timestamptz(3)`;

/**
 * Which of the ready runs to offer to the workers whose streams this process holds. Given `released`, it offers those
 * runs instead, whose rows have yet to follow their hold's release.
 */
export async function planClaims(
  { db }: Services,
  connectionIds: Set<string>,
  released?: SQL,
): Promise<PlannedOffer[]> {
  // Asking for the minimum lets PostgreSQL mark the index's dead rows, which earlier claims left behind, so that later
  // polls skip them. A count would read them every time.
  const isAnyReady = sql`(select min(ready_at) from ${runs}) <= statement_timestamp()::timestamptz(3)`;
  const ready = await countKinds(db.orm, released ?? sql`${isAnyReady} and ${isReady}`);
  if (ready.length === 0) return [];
  const local = (await readAvailableWorkers(db.orm)).filter(({ connectionId }) => connectionIds.has(connectionId));
  const owned = await countOwnedRuns(db.orm);
  const candidates = local.map((worker) => ({ ...worker, owned: owned.get(worker.id) ?? 0 }));
  return planOffers(ready, candidates).flatMap((offer) =>
    local.filter(({ id }) => id === offer.workerId).map(({ connectionId }) => ({ ...offer, connectionId })),
  );
}

/** One claim reads and sends no more than this, so that neither a press nor a signal waits long behind it. */
const MOST_CLAIM_BYTES = 2 * 1024 * 1024;

const bytesOf = ({ run }: RunDraft): number => run.stateBytes + run.journalBytes;

function fitsOnStream(draft: RunDraft): boolean {
  return bytesOf(draft) <= limits.inlineAssignmentBytes;
}

function asManyAsFit(drafts: RunDraft[]): RunDraft[] {
  let bytes = 0;
  return drafts.filter((draft) => {
    if (fitsOnStream(draft)) bytes += bytesOf(draft);
    return bytes <= MOST_CLAIM_BYTES;
  });
}

/** Gives the worker up to a slice of the offer's runs, each under a new epoch, and answers with the messages that tell it so. */
export function claimRuns(services: Services, offer: PlannedOffer, released?: SQL): Promise<WorkerMessage[]> {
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
    const suitsWorker = sql`${isWelcome} and ${or(...offer.kinds.map(ofKind))}`;
    const ready = await unit.lockRuns(
      released ? sql`${released} and ${unindexed(suitsWorker)}` : sql`${isReady} and ${suitsWorker}`,
      {
        limit: Math.min(offer.limit, SLICE_RUNS),
        // Released runs are all equally ready, and sorting would read the whole offer for each slice.
        unlockedOnly: released ? "any" : "longestReady",
      },
    );
    // The rows may be behind: a new hold may cover some of these runs, and a release has yet to let others go.
    for (const draft of ready) settle(draft);
    const claimed = asManyAsFit(ready.filter(({ run, now }) => run.readyAt !== null && run.readyAt <= now + 1));
    for (const draft of claimed) assign(draft, worker);

    const assignments = await loadAssignments(unit, claimed.filter(fitsOnStream));
    return [
      ...assignments.map((assignment): WorkerMessage => ({ type: "assign", assignment })),
      ...claimed
        .filter((draft) => !fitsOnStream(draft))
        .map(({ run }): WorkerMessage => ({ type: "fetch", runId: run.id, epoch: run.epoch })),
    ];
  });
}
