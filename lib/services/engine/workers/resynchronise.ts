/** Compares the runs that a worker lists when it registers with those that it has on record. */
import { eq, or, type SQL, sql } from "drizzle-orm";
import { jsonParameter, jsonRows, readJson, rowsOf } from "@/db/bulk";
import { holds, runs, workerSignals } from "@/db/schema";
import type { RunRecord, WorkerRecord } from "@/lib/domain/engine/model/records";
import { revoke, revokeReasonFor } from "@/lib/domain/engine/run/ownership";
import { isOwned, notYetReachedBy, withIds } from "@/lib/services/engine/queries/filters";
import { isReaching } from "@/lib/services/engine/queries/holds";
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
  const [_leftForRegistration, ...slices] = await listSlices(caller.db, missingFrom(workerId, registration.runs));
  for (const slice of slices) {
    await transact(caller, "none", async (unit) => {
      const known = await lockWorker(unit.tx, workerId);
      if (known) requireOwnWorker(caller, known);
      if (known && !isRepeat(registration, known))
        await takeBack(unit, sql`${withIds(slice)} and ${runs.workerId} = ${workerId}`);
    });
  }
}

/** Takes back the runs that the worker no longer has, and drops the signals that its old stream had not carried. */
export async function resynchronise(unit: UnitOfWork, worker: WorkerRecord, listed: RunRef[]): Promise<void> {
  await unit.tx.delete(workerSignals).where(eq(workerSignals.workerId, worker.id));
  await takeBack(unit, missingFrom(worker.id, listed));
  if (worker.draining) unit.signal(worker.id, { type: "drain" });
}

type Listed = RunRef & { run: Pick<RunRecord, "status" | "abortedEpoch"> | null; isOwn: boolean };

/**
 * Makes the signals that still apply to the listed runs, from their rows. Call it after the registration has committed:
 * until then, a new signal can still go down the worker's old stream and be lost.
 */
export async function signalAgain(caller: Caller, { workerId, runs: listed }: Registration): Promise<void> {
  if (listed.length === 0) return;
  await transact(caller, "none", async (unit) => {
    const reaching = await readJson(unit.tx, rowsOf(holds, sql`where ${isReaching}`));
    // A hold may reach a run's row between these two statements, but then the run is `pausing`.
    const mustStop = or(eq(runs.status, "pausing"), ...reaching.map(notYetReachedBy));
    const isOwn = sql`coalesce(${runs.workerId} = ${workerId} and ${runs.epoch} = listed.epoch, false)`;
    const concerned = jsonRows<Listed>(sql`
      select "runId", listed.epoch, ${isOwn} as "isOwn",
        case when id is not null then json_build_object('status', status, 'abortedEpoch', aborted_epoch) end as run
      from ${tableOf(listed)} left join lateral (select * from ${runs} where id = "runId" offset 0) ${runs} on true
      where not ${isOwn} or ${mustStop}`);
    for (const { run, isOwn, ...ref } of await readJson(unit.tx, concerned)) {
      const reason = revokeReasonFor(run ?? undefined, ref.epoch);
      unit.signal(workerId, isOwn ? { type: "pause", ...ref } : { type: "revoke", reason, ...ref });
    }
  });
}
