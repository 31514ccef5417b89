import { randomUUID } from "node:crypto";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import type { UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { requireFuture } from "@/lib/services/shared/require-future";
import { requireUpgraded } from "@/lib/services/shared/upgrade";
import { forEachPart } from "./parts";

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
  request: Pick<HoldRecord, "scope" | "reason" | "source" | "placedBy" | "endsAt"> & {
    locked?: boolean | undefined;
    id?: string;
  },
  arrivedAt?: number,
): Promise<string> {
  const { scope, reason, source, placedBy, endsAt, locked = false } = request;
  if (locked) await requireUpgraded(unit.tx, "let any operator release a locked hold");
  if ("allProjects" in scope) await requireUpgraded(unit.tx, "not understand a hold on all projects");
  if ("effect" in scope) await requireUpgraded(unit.tx, "take a hold on one effect for a hold on whole runs");
  if ("agent" in scope && "labels" in scope)
    await requireUpgraded(unit.tx, "ignore the labels of a hold that also names an agent");
  if ("runIds" in scope) await requireRuns(unit.tx, scope.runIds, "scope.runIds");
  const { now, requestedAt } = await readArrival(unit.tx, arrivedAt);
  requireFuture("endsAt", endsAt, now);
  const holdId = request.id ?? randomUUID();
  const hold = {
    id: holdId,
    scope,
    reason,
    source,
    placedBy,
    endsAt,
    locked,
    requestedAt,
    createdAt: now,
    signalled: false,
    synced: false,
  };
  const data = { scope, reason, source, ...(locked && { locked }) };
  await forEachPart(unit, scope, async (part) => {
    await writeTogether(part.tx, [insertInto(holds, [hold])]);
    part.record({ type: "hold.placed", data }, { at: now, actor: placedBy, holdId });
    // `beginSync` is called only in the caller's project. In the others, the jobs do it all.
    if (part !== unit) part.topics.add("holds").add("runs");
  });
  return holdId;
}
