/**
 * The two requests that a worker makes in a dry resume: to fetch a state, and to say whether it loaded. Neither changes
 * a run.
 */

import { and, eq, isNotNull, isNull, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { dryResumeChecks, operations, runs } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import type { InputOf } from "@/lib/contract/operations";
import type { DryResumeCheckRecord } from "@/lib/domain/assurance/drills/records";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { readPayloads } from "@/lib/services/engine/payloads/store";
import { findOwnWorker } from "@/lib/services/engine/queries/workers";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { limits, type RestoreCheck } from "@/sdk/src/protocol";

type Result = Pick<DryResumeCheckRecord, "result" | "message">;

function isOpen({ workerId, checkId }: InputOf<"fetchRestoreCheck">) {
  return and(eq(dryResumeChecks.id, checkId), eq(dryResumeChecks.workerId, workerId), isNull(dryResumeChecks.result));
}

/** What a resume would start from now, with the journal's hashes checked as well. */
async function readStored(tx: Executor, { runId, code }: DryResumeCheckRecord): Promise<RestoreCheck | Result> {
  // The shared lock keeps the run from advancing between the read of its row and the read of its stored bytes.
  const [run] = await tx.select().from(runs).where(eq(runs.id, runId)).for("share");
  if (!run?.version || run.finishedAt !== null || run.version > (code?.version ?? 0))
    return { result: "gone", message: null };
  const journal = await tx
    .select({ id: operations.id })
    .from(operations)
    .where(
      and(
        eq(operations.runId, runId),
        eq(operations.step, run.step),
        eq(operations.generation, run.generation),
        isNotNull(operations.settledOrder),
      ),
    );
  const stateName = payloadNames.state(run.checkpointNumber);
  const names = [stateName, ...journal.map((operation) => payloadNames.outcome(operation.id))];
  const found = await readPayloads(
    tx,
    names.map((name) => ({ runId, name })),
  );
  const state = found.find(({ name }) => name === stateName)?.text;
  if (state !== undefined && found.filter(({ text }) => text !== undefined).length === names.length)
    return { runId, agent: run.agent, state, version: run.version };
  const what = state === undefined ? `checkpoint ${run.checkpointNumber}` : "a result in its journal";
  return { result: "damaged", message: `The stored bytes of ${what} do not match their hash.` };
}

async function recordResult(caller: Caller, input: InputOf<"fetchRestoreCheck">, result: Result): Promise<void> {
  await caller.db.orm
    .update(dryResumeChecks)
    .set({ ...result, answeredAt: sql`clock_timestamp()` })
    .where(isOpen(input));
}

export async function fetchRestoreCheck(caller: Caller, given: unknown): Promise<RestoreCheck> {
  authorise(caller, "work");
  const input = parse(workerProtocolOperations.fetchRestoreCheck.input, given);
  await findOwnWorker(caller, input.workerId);
  const [request] = await caller.db.orm.select().from(dryResumeChecks).where(isOpen(input));
  const stored = request && (await caller.db.transaction((tx) => readStored(tx, request)));
  if (stored && "state" in stored) return stored;
  if (stored) await recordResult(caller, input, stored);
  throw new ServiceError("conflict", "This check needs no answer any more.");
}

/** A second answer, or one to a drill that has ended, changes nothing. */
export async function answerRestoreCheck(caller: Caller, given: unknown): Promise<Record<string, never>> {
  authorise(caller, "work");
  const {
    loaded,
    message = "It gave no reason.",
    ...input
  } = parse(workerProtocolOperations.answerRestoreCheck.input, given);
  await findOwnWorker(caller, input.workerId);
  const storable = message.slice(0, limits.textLength).replace(/[\0\p{Cs}]/gu, "\uFFFD");
  await recordResult(
    caller,
    input,
    loaded ? { result: "loaded", message: null } : { result: "refused", message: storable },
  );
  return {};
}
