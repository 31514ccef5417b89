/** Compares the runs that a worker lists when it registers with those that it has on record. */
import { eq, or, type SQL, sql } from "drizzle-orm";
import { jsonParameter, jsonRows, readJson, rowsOf } from "@/db/bulk";
import { holds, runs, workerSignals } from "@/db/schema";
import type { RunRecord, WorkerRecord } from "@/lib/domain/engine/model/records";
import { revoke, revokeReasonFor } from "@/lib/domain/engine/run/ownership";
import { isOwned, notYetReachedBy, withIds } from "@/lib/services/engine/queries/filters";
import { lockWorker, requireOwnWorker } from "@/lib/services/engine/queries/workers";
import { listSlices } from "@/lib/services/engine/transaction/slices";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import type { Caller } from "@/lib/services/shared/context";
import type { Registration, RunRef } from "@/sdk/src/protocol";

/** Whether the registration has arrived twice, or after a later one. */
export function isRepeat({ attempt }: Registration, known: WorkerRecord): boolean {
  return attempt !== undefined && attempt <= known.attempt;
}

function tableOf(listed: RunRef[]): SQL {
  return sql`json_to_recordset(${jsonParameter(listed)}) listed ("runId" uuid, epoch int)`;
}

/** The runs that the worker has on record, and did not list. */
function missingFrom(workerId: string, listed: RunRef[]): SQL {
  return sql`(${runs.workerId} = ${workerId} and ${runs.id} = any(array(
    select id from (
      select id, epoch from ${runs} where worker_id = ${workerId} and ${isOwned} except select * from ${tableOf(listed)}
    ) missing)))`;
}

async function takeBack(unit: UnitOfWork, where: SQL): Promise<void> {
  for (const draft of await unit.lockRuns(where)) {
    // With no item committed, the assignment never arrived and nothing was lost.
    revoke(draft, "lost", "Its worker came back without the run.", draft.run.seq === 0 ? "clean" : "worker_lost");
  }
}

/** Call it before the registration's own transaction, so that no more than about a slice of runs is left for that. */
export async function takeBackManyMissing(caller: Caller, registration: Registration): Promise<void> {
  const { workerId } = registration;
  for (const slice of (await listSlices(caller.db, missingFrom(workerId, registration.runs))).slice(1)) {
    await transact(caller, "none", async (unit) => {
      const known = await lockWorker(unit.tx, workerId);
      if (known) requireOwnWorker(caller, known);
      if (known && !isRepeat(registration, known))
        await takeBack(unit, sql`${withIds(slice)} and ${runs.workerId} = ${workerId}`);
    });
  }
}

type Listed = RunRef & { run: Pick<RunRecord, "status" | "abortedEpoch"> | null; isOwn: boolean };

/**
 * Takes back the runs that the worker no longer has. Signals that its old stream had not carried yet are dropped, and
 * those that still apply are made again from the runs' rows. The worker must be locked.
 */
export async function resynchronise(unit: UnitOfWork, worker: WorkerRecord, listed: RunRef[]): Promise<void> {
  await unit.tx.delete(workerSignals).where(eq(workerSignals.workerId, worker.id));
  await takeBack(unit, missingFrom(worker.id, listed));
  const syncing = await readJson(unit.tx, rowsOf(holds, sql`where not synced and released_at is null`));
  const mustStop = or(eq(runs.status, "pausing"), ...syncing.map(notYetReachedBy));
  const isOwn = sql`coalesce(${runs.workerId} = ${worker.id} and ${runs.epoch} = listed.epoch, false)`;
  const concerned = jsonRows<Listed>(sql`
    select "runId", listed.epoch, ${isOwn} as "isOwn",
      case when id is not null then json_build_object('status', status, 'abortedEpoch', aborted_epoch) end as run
    from ${tableOf(listed)} left join lateral (select * from ${runs} where id = "runId" offset 0) ${runs} on true
    where not ${isOwn} or ${mustStop}`);
  for (const { run, isOwn, ...ref } of await readJson(unit.tx, concerned)) {
    const reason = revokeReasonFor(run ?? undefined, ref.epoch);
    unit.signal(worker.id, isOwn ? { type: "pause", ...ref } : { type: "revoke", reason, ...ref });
  }
  if (worker.draining) unit.signal(worker.id, { type: "drain" });
}
