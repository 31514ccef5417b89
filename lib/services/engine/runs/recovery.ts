import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { messages, operations, pauses, runs } from "@/db/schema";
import { type Recovery, runPartOperations } from "@/lib/contract/engine/run-parts";
import { type OperationRecord, openOperationStatuses, type RunRecord } from "@/lib/domain/engine/model/records";
import { canLoad, whyUnloadable } from "@/lib/domain/engine/model/versions";
import { runClockMs } from "@/lib/domain/engine/run/clock";
import { ADVANCE_LIMIT_MS } from "@/lib/domain/engine/run/repair";
import { unsettledOf } from "@/lib/domain/engine/run/unknown-effects";
import { failedOnRejection } from "@/lib/domain/engine/ways/run-ways";
import { listOf, unfinished, withIds } from "@/lib/services/engine/queries/filters";
import { findRun } from "@/lib/services/engine/queries/runs";
import { readAvailableWorkers } from "@/lib/services/engine/queries/workers";
import { recordVouchOf } from "@/lib/services/engine/transaction/record-vouches";
import { readTrimmed } from "@/lib/services/engine/trims/boundary";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { parse } from "@/lib/services/shared/parse";

const REJECTIONS_READ = 20;

async function readStuckAt(executor: Executor, run: RunRecord, open: OperationRecord[]): Promise<Recovery["stuckAt"]> {
  if (run.status !== "paused") return null;
  // A paused run's clock stands still, so the time that is given here does not matter.
  const clockMs = runClockMs(run, run.createdAt);
  const waits = open.filter(({ status, dueClockMs }) => status === "waiting" && (dueClockMs ?? Infinity) > clockMs);
  const isUnread = and(eq(messages.runId, run.id), isNull(messages.receivedAt), isNull(messages.skippedAt));
  if (waits.some(({ kind }) => kind === "receive") && (await executor.$count(messages, isUnread)) === 0)
    return "message";
  const childIds = waits.flatMap(({ kind, childId }) => (kind === "join" && childId) || []);
  if (childIds.length > 0 && (await executor.$count(runs, and(withIds(childIds), unfinished))) > 0) return "child";
  const areLongSleeps = waits.every(
    ({ kind, dueClockMs }) => kind === "sleep" && (dueClockMs ?? 0) - clockMs > ADVANCE_LIMIT_MS,
  );
  if (waits.length === 0 || !areLongSleeps || run.pauseId === null) return null;
  // A sleep may be a time-out that runs beside a call. If the pause aborted no call, the step was only sleeping.
  return (await executor.$count(pauses, and(eq(pauses.id, run.pauseId), eq(pauses.abortedCalls, 0)))) > 0
    ? "sleep"
    : null;
}

/** A run that also has a hold which its ancestors lack can be released from that one, so it is not held with them. */
async function readHeldWith(executor: Executor, { ancestorIds, holdIds }: RunRecord): Promise<string | null> {
  if (ancestorIds.length === 0 || holdIds.length === 0) return null;
  const ancestors = await executor
    .select({ id: runs.id, holdIds: runs.holdIds })
    .from(runs)
    .where(and(withIds(ancestorIds), unfinished))
    .orderBy(sql`cardinality(${runs.ancestorIds})`);
  return ancestors.find((ancestor) => holdIds.every((id) => ancestor.holdIds.includes(id)))?.id ?? null;
}

/** An error that escaped the step has left the journal, so its `join` is failed and has no place there. */
async function readFailedOnChild(executor: Executor, run: RunRecord): Promise<Recovery["failedOnChild"]> {
  if (run.status !== "failed" || !run.hasChildren) return null;
  const [child] = await executor
    .select({ id: runs.id, status: runs.status })
    .from(operations)
    .innerJoin(runs, eq(runs.id, operations.childId))
    .where(
      and(
        eq(operations.runId, run.id),
        eq(operations.step, run.step),
        eq(operations.generation, run.generation),
        eq(operations.kind, "join"),
        eq(operations.status, "failed"),
        isNull(operations.settledOrder),
      ),
    )
    .orderBy(desc(operations.endedAt))
    .limit(1);
  return child ?? null;
}

/** A run that has gone back since its rejection, or has not got past it yet, does not tell either way. */
async function readLastRejection(executor: Executor, run: RunRecord): Promise<Recovery["lastRejection"]> {
  if (run.heldEffects === 0 || run.session) return null;
  const rejections = await executor
    .select({ effect: { step: operations.step, generation: operations.generation }, owner: runs })
    .from(operations)
    .innerJoin(runs, eq(runs.id, operations.runId))
    .where(sql`${operations.agent} = ${run.agent} and ${operations.status} = 'rejected'`)
    .orderBy(desc(operations.endedAt))
    .limit(REJECTIONS_READ);
  for (const { effect, owner } of rejections) {
    if (owner.session || owner.version !== run.version || owner.generation !== effect.generation) continue;
    if (owner.step > effect.step || owner.status === "completed") return "caught";
    if (failedOnRejection(owner)) return "failed";
  }
  return null;
}

export async function getRecovery(caller: Caller, input: unknown): Promise<Recovery> {
  authorise(caller, "read");
  const { orm } = caller.db;
  const { runId } = parse(runPartOperations.getRecovery.input, input);
  await recordVouchOf(caller, runId);
  const run = await findRun(orm, runId);
  const workers = (await readAvailableWorkers(orm)).filter(({ agents }) =>
    agents.some(({ name }) => name === run.agent),
  );
  const offered = workers.flatMap(({ agents }) => agents).filter(({ name }) => name === run.agent);
  const reason =
    offered.length > 0
      ? whyUnloadable(offered, run)
      : `No worker of ${run.agent} is connected and taking runs, so it would wait for one.`;
  const open = await orm
    .select()
    .from(operations)
    .where(sql`${operations.runId} = ${run.id} and ${operations.status} in ${listOf(openOperationStatuses)}`);
  return {
    checkpoint: run.checkpointNumber,
    trimmed: await readTrimmed(orm, run.id),
    journalLength: run.journalLength,
    journalEffects: run.journalEffects,
    unloadable: run.session || offered.some((agent) => canLoad(agent, run)) ? null : reason,
    loadsWithoutJournal: !run.session && offered.some((agent) => canLoad(agent, { ...run, journalEffects: 0 })),
    hasNewWorker: run.status === "failed" && workers.some(({ firstSeenAt }) => firstSeenAt > (run.finishedAt ?? 0)),
    ...unsettledOf(open),
    stuckAt: await readStuckAt(orm, run, open),
    heldWithRunId: await readHeldWith(orm, run),
    failedOnChild: await readFailedOnChild(orm, run),
    lastRejection: await readLastRejection(orm, run),
  };
}
