import { randomUUID } from "node:crypto";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { requireFuture } from "./fields";

/** The database's time now, and what it was when the request arrived. */
export async function readArrival(
  executor: Executor,
  arrivedAt = performance.now(),
): Promise<{ now: number; requestedAt: number }> {
  // The time since the request arrived is measured on this process's monotonic clock, and subtracted from the
  // database's time. It is measured before that time is read, so any error dates the request late. Dated early, it
  // could seem to come before a run that was in fact started first.
  const waitedMs = Math.floor(performance.now() - arrivedAt);
  const now = await readJson(executor, databaseNow);
  return { now, requestedAt: now - waitedMs };
}

/**
 * Writes a hold. It needs the hold lock exclusively, unless it is inside `changeHoldOn`. Every other transaction waits
 * meanwhile, so it writes nothing about the runs: call `beginSync` after the commit.
 *
 * `arrivedAt` is `performance.now()` when the request arrived. Take it before the transaction and any retry of it.
 */
export async function insertHold(
  unit: UnitOfWork,
  request: Pick<HoldRecord, "scope" | "reason" | "source" | "placedBy" | "endsAt">,
  arrivedAt?: number,
): Promise<string> {
  const { scope, reason, source, placedBy, endsAt } = request;
  if ("runIds" in scope) await requireRuns(unit.tx, scope.runIds, "scope.runIds");
  const { now, requestedAt } = await readArrival(unit.tx, arrivedAt);
  requireFuture(endsAt, now);
  const holdId = randomUUID();
  const hold = {
    id: holdId,
    scope,
    reason,
    source,
    placedBy,
    endsAt,
    requestedAt,
    createdAt: now,
    signalled: false,
    synced: false,
  };
  await writeTogether(unit.tx, [insertInto(holds, [hold])]);
  unit.record({ type: "hold.placed", data: { scope, reason, source } }, { at: now, actor: placedBy, holdId });
  return holdId;
}
