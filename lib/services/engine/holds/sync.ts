/**
 * A hold takes effect when its own row commits, and so does its release, but the rows of its runs do not say so yet. To
 * _sync_ a hold is to update them. When no run is left, the hold's `synced` is set.
 *
 * Most running runs need no help, because the transaction that stores a worker's report also marks the run as held. The
 * job in this file updates the rest, a slice at a time: runs that no worker has, runs whose worker is silent, and every
 * run after a release. It also records the pauses that workers have only vouched for.
 */
import { eq, isNull, not, type SQL, sql } from "drizzle-orm";
import { readJson, rowsOf, timestampOf, uuidArray } from "@/db/bulk";
import { isUnavailable } from "@/db/errors";
import { writeOnReserve } from "@/db/reserve";
import { holds, runs, vouchedRuns } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { effectOf } from "@/lib/domain/engine/model/scope";
import { followHolds } from "@/lib/domain/engine/run/follow-holds";
import {
  heldBy,
  isAttached,
  markedBy,
  notYetReachedBy,
  unfinished,
  unindexed,
  vouchedFor,
  withIds,
} from "@/lib/services/engine/queries/filters";
import { findHold } from "@/lib/services/engine/queries/holds";
import type { LockOptions } from "@/lib/services/engine/transaction/lock-runs";
import { recordVouchedSlice } from "@/lib/services/engine/transaction/record-vouches";
import { listRunIds, listSlices, SLICE_RUNS } from "@/lib/services/engine/transaction/slices";
import { transact } from "@/lib/services/engine/transaction/transact";
import type { Services } from "@/lib/services/shared/context";
import { type Job, POLL_MS } from "@/lib/services/shared/job";

/** For up to this many runs, marking a row before its worker has reported costs too little to be worth avoiding. */
const FEW_RUNS = 20;

/** Workers count as silent once this long has passed since the hold was placed, and since the last vouch. */
const SILENCE = sql`interval '2 seconds'`;

/** The runs whose rows lag behind the hold, apart from those that have been vouched for. */
function behind(hold: HoldRecord): SQL {
  return hold.releasedAt === null ? sql`${notYetReachedBy(hold)} and not ${vouchedFor(hold.id)}` : heldBy(hold);
}

/** Descendants come first, so that a parent finds them stopped and can stop in the same transaction. */
async function slicesBehind({ db }: Services, hold: HoldRecord, where: SQL = sql`true`): Promise<string[][]> {
  return (await listSlices(db, sql`${behind(hold)} and ${where}`)).reverse();
}

/** Locking a run brings it in line with the holds. */
async function syncSlice(services: Services, hold: HoldRecord, runIds: string[], options?: LockOptions): Promise<void> {
  // A released run takes its ancestors along. One that waited for its own slice would still say `paused` while its
  // descendant was back at work.
  const released = sql`select unnest(ancestor_ids || id) from ${runs} where id = any(${uuidArray(runIds)}) and ${markedBy(hold.id)}`;
  const where =
    hold.releasedAt === null
      ? sql`${withIds(runIds)} and ${unindexed(behind(hold))}`
      : sql`${unfinished} and ${runs.id} = any(array(${released}))`;
  const effect = hold.releasedAt === null ? effectOf(hold.scope) : undefined;
  await transact(services, "none", async (unit) => {
    const drafts = await unit.lockRuns(where, options);
    // A draft lacks its run's ambiguous failures, which may be all that puts the run at the effect.
    if (effect !== undefined) for (const draft of drafts) followHolds(draft, { effect, isAsking: false });
  });
}

/**
 * No run can fall behind again. A transaction that overlooked a new hold cannot have created or revived a run, and
 * `finishSync` has marked every run before a release, so none is marked after it.
 */
async function setSyncedIfDone({ db, wake }: Services, hold: HoldRecord): Promise<boolean> {
  const done = await writeOnReserve(db, (executor) =>
    executor
      .update(holds)
      .set({ synced: true })
      .where(sql`${holds.id} = ${hold.id} and (${holds.releasedAt} is null) = ${hold.releasedAt === null}
        and not exists (select from ${vouchedRuns} where hold_id = ${hold.id})
        and not exists (select from ${runs} where ${behind(hold)})`)
      .returning({ id: holds.id }),
  );
  if (done.length > 0) wake(["events"]);
  return done.length > 0;
}

function logFailure({ log }: Services, holdId: string, error: unknown): void {
  log.warn({ error, holdId }, "a hold has not reached its runs yet");
}

/**
 * Call it after the commit that placed or released a hold. It does at most one slice of work. The rest is left to this
 * file's job, and to `signalNewHolds`. A failure is only logged, since the hold is in effect without this.
 *
 * `isLarge` says that more than a slice of runs is behind.
 */
export async function beginSync(services: Services, holdId: string): Promise<{ isLarge: boolean }> {
  let isLarge = false;
  try {
    const hold = await findHold(services.db.orm, holdId);
    if (hold.synced) return { isLarge };
    if (!hold.signalled && hold.releasedAt === null) services.wake(["holds"]);
    const some = await services.db.orm
      .select({ id: runs.id, workerId: runs.workerId })
      .from(runs)
      .where(behind(hold))
      .limit(SLICE_RUNS + 1);
    const isPlacing = hold.releasedAt === null;
    // Workers are about to report the runs that they have, which marks those anyway.
    const wanted = isPlacing && some.length > FEW_RUNS ? some.filter(({ workerId }) => workerId === null) : some;
    isLarge = some.length > SLICE_RUNS;
    const runIds = isLarge ? [] : wanted.map(({ id }) => id);
    // The next press waits for this connection, so a run that is locked is left to the job.
    if (runIds.length > 0) await syncSlice(services, hold, runIds, isPlacing ? { unlockedOnly: "id" } : {});
    if (runIds.length === some.length && (await setSyncedIfDone(services, hold))) return { isLarge };
  } catch (error) {
    logFailure(services, holdId, error);
  }
  services.wake(["runs"]);
  return { isLarge };
}

/**
 * Call it before a release. A run that was signalled drains even if the hold is released meanwhile, and would otherwise
 * have no pause on record.
 *
 * If the database is away, this throws, and the release can be sent again. Any other error would recur on every try and
 * make the hold impossible to release, so it is only logged.
 */
export async function finishSync(services: Services, holdId: string): Promise<void> {
  const [hold] = await services.db.orm.select().from(holds).where(eq(holds.id, holdId));
  if (!hold || hold.synced || hold.releasedAt !== null) return;
  try {
    for (const slice of await slicesBehind(services, hold)) await syncSlice(services, hold, slice);
  } catch (error) {
    if (isUnavailable(error)) throw error;
    logFailure(services, holdId, error);
  }
}

/** Whether the hold has runs that their workers may yet report. Marking those now would write each row twice. */
function awaitsWorkers({ db }: Services, hold: HoldRecord): Promise<boolean> {
  const lastVouch = sql`(select max(created_at) from ${vouchedRuns} where hold_id = ${hold.id})`;
  return readJson(
    db.orm,
    sql<boolean>`case when greatest(${timestampOf(hold.createdAt)}, ${lastVouch}) < clock_timestamp() - ${SILENCE} then false
      else exists (select from ${runs} where ${behind(hold)}) end`,
  );
}

/** One hold's sync. Each step does a slice of work, or says that there is none to do yet. */
type Steps = AsyncGenerator<"worked" | "waiting", void>;

async function* placingSteps(services: Services, hold: HoldRecord): Steps {
  for (const slice of await slicesBehind(services, hold, isNull(runs.workerId))) {
    await syncSlice(services, hold, slice);
    yield "worked";
  }
  while (await awaitsWorkers(services, hold)) yield "waiting";
  for (const slice of await slicesBehind(services, hold)) {
    while (await awaitsWorkers(services, hold)) yield "waiting";
    await syncSlice(services, hold, slice);
    yield "worked";
  }
}

/** Gives workers some of the runs that meet the condition, if they have room. */
type HandOut = (services: Services, released: SQL) => Promise<{ claimed: number }>;

/** How many runs are offered to the workers at a time. */
const OFFERED_AT_ONCE = 2000;

/** A run that a worker can take at once is released and assigned in one transaction, which saves writing it twice. */
async function* releasingSteps(services: Services, hold: HoldRecord, handOut: HandOut): Steps {
  const isFreeToGo = sql`${unfinished} and ${runs.parentId} is null and not ${runs.hasChildren} and not ${isAttached}
    and (${vouchedFor(hold.id)} or ${runs.status} = 'paused' and ${runs.holdIds} = array[${hold.id}::uuid])`;
  const runIds = await listRunIds(services.db.orm, isFreeToGo);
  for (let from = 0; from < runIds.length; from += OFFERED_AT_ONCE) {
    const released = sql`${withIds(runIds.slice(from, from + OFFERED_AT_ONCE))} and ${unindexed(isFreeToGo)}`;
    while ((await handOut(services, released)).claimed > 0) yield "worked";
  }
  for (const slice of await slicesBehind(services, hold)) {
    await syncSlice(services, hold, slice);
    yield "worked";
  }
}

async function* stepsOf(services: Services, hold: HoldRecord, handOut: HandOut): Steps {
  yield* hold.releasedAt === null ? placingSteps(services, hold) : releasingSteps(services, hold, handOut);
  while (await recordVouchedSlice(services, hold.id)) yield "worked";
  await setSyncedIfDone(services, hold);
}

/** A replica of version 0.1.0 knows nothing of vouches, and may call a hold synced that still has some. */
const needsSync = sql`id = any(array(select id from ${holds} where ${not(holds.synced)} union select hold_id from ${vouchedRuns}))`;

/** Takes the holds in turn, a slice each, so that a large release does not keep a new pause waiting. */
export function syncHoldsJob(handOut: HandOut): Job {
  let underWay = new Map<string, Steps>();

  async function takeTurns(services: Services): Promise<boolean> {
    const waiting = await readJson(services.db.orm, rowsOf(holds, sql`where ${needsSync} order by created_at`));
    services.traffic.syncingProjects[waiting.length > 0 ? "add" : "delete"](services.project);
    const earlier = underWay;
    underWay = new Map();
    let hasWorked = false;
    for (const hold of waiting) {
      const key = `${hold.id} ${hold.releasedAt}`;
      const steps = earlier.get(key) ?? stepsOf(services, hold, handOut);
      const step = await steps.next().catch((error) => logFailure(services, hold.id, error));
      if (step && !step.done) underWay.set(key, steps);
      hasWorked ||= step?.value === "worked";
    }
    return hasWorked;
  }

  return {
    name: "sync holds",
    everyMs: POLL_MS,
    wakeOn: "runs",
    async run(services, shutdown) {
      while ((await takeTurns(services)) && !shutdown.aborted);
    },
  };
}
