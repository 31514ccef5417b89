import { and, asc, count, eq, gte, type SQL, sql } from "drizzle-orm";
import { readJson, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { checkpoints, events, leases, operations } from "@/db/schema";
import { runOperations } from "@/lib/contract/engine/runs";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { LeaseRecord } from "@/lib/domain/engine/model/records";
import { type RewindTarget, rewind } from "@/lib/domain/engine/run/repair";
import { refOf } from "@/lib/domain/shared/actors";
import { showEffects } from "@/lib/services/engine/effects/read";
import { readPayloads } from "@/lib/services/engine/payloads/store";
import { findRun, requireNotErased } from "@/lib/services/engine/queries/runs";
import { loadOperationsWithChunks } from "@/lib/services/engine/transaction/load-stream";
import { lockWithAncestors } from "@/lib/services/engine/transaction/lock-one-run";
import { requireAllowed } from "@/lib/services/engine/transaction/require-allowed";
import { transactCommand } from "@/lib/services/engine/transaction/transact";
import { boundaryLock, firstKeptCheckpoint } from "@/lib/services/engine/trims/boundary";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Effect, Run } from "@/sdk/src/protocol";
import { getRun } from "./read";

const PREVIEWED_EFFECTS = 500;

async function findTarget(executor: Executor, runId: string, number: number): Promise<RewindTarget> {
  // Nobody could say which effects would repeat, and the children that have been removed would run again.
  const firstKept = await readJson(executor, firstKeptCheckpoint(runId));
  if (number < firstKept)
    throw new ServiceError(
      "wrong_state",
      `checkpoint: the run's history before checkpoint ${firstKept} has been trimmed, so it can go back no further than that.`,
    );
  const [checkpoint] = await executor
    .select()
    .from(checkpoints)
    .where(and(eq(checkpoints.runId, runId), eq(checkpoints.number, number)));
  if (!checkpoint && number > 0)
    throw new ServiceError("not_found", `checkpoint: the run has no checkpoint ${number}.`);
  const [stored] = await readPayloads(executor, [
    { runId, name: checkpoint ? payloadNames.state(number) : payloadNames.input },
  ]);
  if (stored?.text === undefined)
    throw new ServiceError(
      "wrong_state",
      `checkpoint: the bytes of checkpoint ${number} are damaged. Choose an earlier one.`,
    );
  const sizeBytes = Buffer.byteLength(stored.text);
  return checkpoint ?? { number: 0, step: 0, version: null, sizeBytes, chainLinks: 0, chainBytes: 0 };
}

/** Effects that ran, or were rejected, from that step on: the run would ask for them anew. */
function repeatedFrom(runId: string, step: number): SQL | undefined {
  const wasDecided = sql`(${operations.attempts} > 0 or ${operations.status} = 'rejected')`;
  return and(eq(operations.runId, runId), gte(operations.step, step), eq(operations.kind, "effect"), wasDecided);
}

async function countRepeated(executor: Executor, runId: string, step: number): Promise<number> {
  const [row] = await executor.select({ total: count() }).from(operations).where(repeatedFrom(runId, step));
  return row?.total ?? 0;
}

export async function previewRewind(caller: Caller, given: unknown): Promise<{ effects: Effect[]; total: number }> {
  authorise(caller, "read");
  const { runId, checkpoint } = parse(runOperations.previewRewind.input, given);
  const { orm } = caller.db;
  const run = await findRun(orm, runId);
  requireNotErased(run);
  const { step } = await findTarget(orm, runId, checkpoint);
  const repeated = await orm
    .select()
    .from(operations)
    .where(repeatedFrom(runId, step))
    .orderBy(asc(operations.createdAt))
    .limit(PREVIEWED_EFFECTS);
  return { effects: await showEffects(caller, run, repeated), total: await countRepeated(orm, runId, step) };
}

/** Going "back" to the present checkpoint discards the journal of the step under way. */
export async function rewindRun(caller: Caller, given: unknown): Promise<Run> {
  authorise(caller, "operate");
  const input = parse(runOperations.rewindRun.input, given);
  await transactCommand(caller, "shared", { name: "rewindRun", input }, async (unit) => {
    const draft = await lockWithAncestors(unit, input.runId);
    requireAllowed("rewind", draft);
    await unit.tx.execute(sql`select pg_advisory_xact_lock(${boundaryLock(input.runId)})`);
    const target = await findTarget(unit.tx, input.runId, input.checkpoint);
    const repeatedEffects = await countRepeated(unit.tx, input.runId, target.step);
    if (repeatedEffects > 0 && !input.acceptRepeats) {
      throw new ServiceError(
        "conflict",
        `acceptRepeats: going back may repeat ${repeatedEffects} of its effects. Look at them, then set this to true.`,
      );
    }
    const claimed = draft.run.hasLeases ? await leasesClaimedAt(unit.tx, input.runId, target.number) : [];
    draft.leases.push(...claimed.filter(({ status }) => status === "released"));
    const leaseIds = claimed.map(({ id }) => id);
    await loadOperationsWithChunks(unit.tx, draft, target.step);
    rewind(draft, target, { leaseIds, repeatedEffects, reason: input.reason, actor: refOf(caller.actor) });
  });
  return getRun(caller, { runId: input.runId });
}

/**
 * The present rows of the leases that the run had when the step after this checkpoint began. The run's events say which
 * leases those were.
 */
export function leasesClaimedAt(executor: Executor, runId: string, checkpoint: number): Promise<LeaseRecord[]> {
  const ofRun = sql`${events} where run_id = ${runId}`;
  const saved = sql`select min(id) from ${ofRun} and type = 'checkpoint.saved' and (data ->> 'number')::int = ${checkpoint}`;
  // A migration can save its checkpoint in the middle of a step.
  const stepBegan = sql`select max(id) from ${ofRun} and id <= (${saved})
    and (type = 'run.rewound' or type = 'checkpoint.saved' and data ->> 'cause' <> 'migration')`;
  const lastChanges = sql`select distinct on (data ->> 'leaseId') data from ${ofRun}
    and type = 'lease.changed' and id < (${stepBegan}) order by data ->> 'leaseId', id desc`;
  // If that step began with a rewind, the leases' own events mislead: a lease that the rewind gave up stays held until
  // a worker gives it back. So the rewind's event lists the leases that it kept.
  const rewind = sql`${ofRun} and type = 'run.rewound' and id = (${stepBegan})`;
  const claimed = sql`
    select data ->> 'leaseId' from (${lastChanges}) change
    where data ->> 'status' <> 'released' and not exists (select from ${rewind})
    union all select json_array_elements_text((data -> 'leaseIds')::json) from ${rewind}`;
  return readJson(executor, rowsOf(leases, sql`where run_id = ${runId} and id in (${claimed})`));
}
