import { sql } from "drizzle-orm";
import { jsonParameter, readJson, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { operations } from "@/db/schema";
import { workerProtocolOperations } from "@/lib/contract/engine/worker-protocol";
import type { OperationRecord } from "@/lib/domain/engine/model/records";
import { assignmentOrBlock, assignmentPayloadNames, comparedDetailsNames } from "@/lib/domain/engine/run/assignment";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { streamOf } from "@/lib/domain/engine/run/stream";
import { loadPayloadHashes, loadPayloads } from "@/lib/services/engine/payloads/store";
import { findOwnWorker } from "@/lib/services/engine/queries/workers";
import { lockRun } from "@/lib/services/engine/transaction/lock-one-run";
import { transact, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import { isUpgraded } from "@/lib/services/shared/upgrade";
import type { Assignment } from "@/sdk/src/protocol";

async function readJournals(tx: Executor, drafts: RunDraft[]): Promise<Map<string, OperationRecord[]>> {
  const steps = drafts
    .filter(({ run }) => run.journalLength > 0)
    .map(({ run: { id, step, generation } }) => ({ id, step, generation }));
  const journals = new Map<string, OperationRecord[]>(steps.map(({ id }) => [id, []]));
  if (steps.length === 0) return journals;
  const current = sql`select * from json_to_recordset(${jsonParameter(steps)}) as run(id uuid, step int, generation int)`;
  const settled = await readJson(
    tx,
    rowsOf(
      operations,
      sql`where (run_id, step, generation) in (${current}) and settled_order is not null order by settled_order`,
    ),
  );
  for (const operation of settled) journals.get(operation.runId)?.push(operation);
  return journals;
}

/** Reads only the latest checkpoint and the step under way, so the cost does not grow with a run's age. */
export async function loadAssignments({ tx, services }: UnitOfWork, drafts: RunDraft[]): Promise<Assignment[]> {
  const journals = await readJournals(tx, drafts);
  const journalOf = ({ run }: RunDraft): OperationRecord[] => journals.get(run.id) ?? [];
  await loadPayloads(tx, drafts, (draft) => assignmentPayloadNames(draft, journalOf(draft)));
  await loadPayloadHashes(tx, drafts, (draft) => comparedDetailsNames(draft, journalOf(draft)));
  // A replica of version 0.1.0 would refuse every batch that has chunks in it.
  const takesChunks = drafts.length > 0 && (await isUpgraded(services, tx));
  return drafts.flatMap((draft) => {
    const assignment = assignmentOrBlock(draft, journalOf(draft));
    const { emitted, bytes } = streamOf(draft);
    return assignment ? { ...assignment, ...(takesChunks && { stream: { emitted, bytes } }) } : [];
  });
}

export async function fetchAssignment(caller: Caller, given: unknown): Promise<Assignment> {
  authorise(caller, "work");
  const { workerId, runId, epoch } = parse(workerProtocolOperations.fetchAssignment.input, given);
  await findOwnWorker(caller, workerId);
  const [assignment] = await caller.traffic.largeAssignments(() =>
    transact(caller, "none", async (unit) => {
      const draft = await lockRun(unit, runId);
      return draft.run.workerId === workerId && draft.run.epoch === epoch ? loadAssignments(unit, [draft]) : [];
    }),
  );
  if (!assignment) throw new ServiceError("conflict", "The run is no longer this worker's under that epoch.");
  return assignment;
}
