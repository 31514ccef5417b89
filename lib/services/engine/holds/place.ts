import { randomUUID } from "node:crypto";
import { type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { databaseNow, insertInto, readJson, writeTogether } from "@/db/bulk";
import { holds, runs, workerSignals } from "@/db/schema";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { refOf, sourceOf } from "@/lib/domain/shared/actors";
import { withinScope } from "@/lib/services/engine/queries/filters";
import { requireRuns } from "@/lib/services/engine/queries/runs";
import { transactCommand, type UnitOfWork } from "@/lib/services/engine/transaction/transact";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { mendedReason } from "@/lib/services/shared/fields";
import { parse } from "@/lib/services/shared/parse";
import type { Hold, Scope } from "@/sdk/src/protocol";
import { endsAt, requireFuture, scope } from "./fields";
import { carryOutOrder, checkOrder } from "./order";
import { getHold } from "./read";
import { beginSync } from "./sync";

export const placeHoldInput = z.strictObject({
  scope,
  reason: mendedReason.nullish().transform((text) => text || null),
  endsAt,
});

function signalOwners(scope: Scope): SQL {
  return sql`
    insert into ${workerSignals} (worker_id, messages)
    select worker_id, json_agg(json_build_object('type', 'pause', 'runId', id, 'epoch', epoch))
    from ${runs} where worker_id is not null and ${withinScope(scope)} group by worker_id`;
}

/**
 * Needs the gate exclusively. Everything waits meanwhile, so it writes no run: call `beginSync` after the commit.
 * `arrivedAt` is `performance.now()` when the request arrived. Take it before the transaction and any retry of it.
 */
export async function insertHold(
  unit: UnitOfWork,
  wish: Pick<HoldRecord, "scope" | "reason" | "source" | "placedBy" | "endsAt">,
  arrivedAt = performance.now(),
): Promise<string> {
  const { scope, reason, source, placedBy, endsAt } = wish;
  if ("runIds" in scope) await requireRuns(unit.tx, scope.runIds, "scope.runIds");
  // The wait is measured on this process's monotonic clock and placed on the database's. Measuring it before reading
  // that clock keeps the request from being dated earlier than it came, and so before a run that preceded it.
  const waitedMs = Math.floor(performance.now() - arrivedAt);
  const now = await readJson(unit.tx, databaseNow);
  const requestedAt = now - waitedMs;
  requireFuture(endsAt, now);
  const holdId = randomUUID();
  const hold = { id: holdId, scope, reason, source, placedBy, endsAt, requestedAt, createdAt: now, synced: false };
  await writeTogether(unit.tx, [insertInto(holds, [hold]), signalOwners(scope)]);
  unit.topics.add("workers");
  unit.record({ type: "hold.placed", data: { scope, reason, source } }, { at: now, actor: placedBy, holdId });
  return holdId;
}

export async function placeHold(sender: Caller, given: unknown): Promise<Hold> {
  const input = checkOrder(sender, () => {
    authorise(sender, "operate");
    return parse(placeHoldInput, given);
  });
  const source = sourceOf(sender.actor);
  const wanted = { ...input, endsAt: input.endsAt ?? null, source, placedBy: refOf(sender.actor) };
  return carryOutOrder(sender, input.scope, async (caller) => {
    caller.traffic.makeWay();
    const holdId = await transactCommand(caller, "exclusive", { name: "placeHold", input }, (unit) =>
      insertHold(unit, wanted, caller.arrivedAt),
    );
    await beginSync(caller, holdId);
    return getHold(caller, { holdId });
  });
}
