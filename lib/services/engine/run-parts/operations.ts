import { and, eq } from "drizzle-orm";
import { operations, strayWrites } from "@/db/schema";
import { type OperationDetail, runPartOperations } from "@/lib/contract/engine/run-parts";
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import { knownStatusOf } from "@/lib/domain/engine/run/effect-status";
import { iso } from "@/lib/domain/shared/time";
import { presented, showPayloads } from "@/lib/services/engine/payloads/show";
import { findRun } from "@/lib/services/engine/queries/runs";
import { recordVouchOf } from "@/lib/services/engine/transaction/record-vouches";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";

export async function getOperation(caller: Caller, input: unknown): Promise<OperationDetail> {
  authorise(caller, "read");
  const { runId, operationId, abridged } = parse(runPartOperations.getOperation.input, input);
  const { orm } = caller.db;
  await recordVouchOf(caller, runId);
  const run = await findRun(orm, runId);
  const [operation] = await orm
    .select()
    .from(operations)
    .where(and(eq(operations.runId, runId), eq(operations.id, operationId)));
  if (!operation) throw new ServiceError("not_found", `The run has no operation ${operationId}.`);
  const late = await orm
    .select({ id: strayWrites.id })
    .from(strayWrites)
    .where(and(eq(strayWrites.runId, runId), eq(strayWrites.operationId, operationId)))
    .orderBy(strayWrites.reportedAt);

  const detailsName = payloadNames.details(operationId);
  const outcomeName = payloadNames.outcome(operationId);
  const lateNames = late.map((write) => payloadNames.lateOutcome(write.id));
  const shown = await showPayloads(caller, run, [detailsName, outcomeName, ...lateNames]);
  const payload = (name: string) => presented(shown.get(name), abridged);
  const { step, key, kind, label, status, idempotent, attempts, childId, note, leaked, durationMs } = operation;
  // An earlier attempt's error stays stored while the operation is tried again.
  const hasOutcome = shown.has(outcomeName) && ["succeeded", "failed", "rejected"].includes(status);
  return {
    id: operationId,
    step,
    key,
    kind,
    label,
    status: knownStatusOf(operation),
    idempotent,
    attempts,
    childId,
    note,
    leaked,
    startedAt: iso(operation.startedAt),
    endedAt: iso(operation.endedAt),
    durationMs,
    details: shown.has(detailsName) ? payload(detailsName) : null,
    outcome: hasOutcome
      ? status === "succeeded"
        ? { value: payload(outcomeName) }
        : { error: payload(outcomeName) }
      : null,
    lateOutcomes: lateNames.map(payload),
  };
}
