/**
 * The second half of a trip. The gate's commit only records it, because that transaction has the hold lock shared, and
 * two that each wanted it exclusively would deadlock. This places its hold, as an operator's press would.
 */
import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import { databaseNow, readJson, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { ruleTrips, runs } from "@/db/schema";
import type { TripRecord } from "@/lib/domain/engine/model/rules";
import { describeTrip } from "@/lib/domain/engine/rules/words";
import { systemActor } from "@/lib/domain/shared/actors";
import { changeHoldOn } from "@/lib/services/engine/holds/change-hold";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { beginSync } from "@/lib/services/engine/holds/sync";
import { unfinished, withDescendants, withIds } from "@/lib/services/engine/queries/filters";
import type { Services } from "@/lib/services/shared/context";
import type { Scope } from "@/sdk/src/protocol";

/** Another request, or another replica's job, has placed it. */
class AlreadyPlaced extends Error {}

/** Undefined if the scope names runs, and all of them have finished. Retention may have deleted some. */
async function scopeLeft(executor: Executor, scope: Scope): Promise<Scope | undefined> {
  if (!("runIds" in scope)) return scope;
  const { runIds, hasAny } = await readTogether(executor, {
    runIds: sql<string[]>`array(select id from ${runs} where ${withIds(scope.runIds)})`,
    hasAny: sql<boolean>`exists (select from ${runs} where ${withDescendants(scope.runIds)} and ${unfinished})`,
  });
  return hasAny ? { runIds } : undefined;
}

async function placeHoldOf(services: Services, trip: TripRecord): Promise<void> {
  const { id, ruleId, ruleName } = trip;
  const { orm } = services.db;
  const isPending = and(eq(ruleTrips.id, id), ruleTrips.pending);
  const scope = await scopeLeft(orm, trip.scope);
  if (!scope) {
    await orm.update(ruleTrips).set({ pending: false }).where(isPending);
    return;
  }
  // The runs' budgets start at the trip, however long its hold has taken.
  const trippedAt = performance.now() - ((await readJson(orm, databaseNow)) - trip.createdAt);
  const placedBy = { kind: "system", id: ruleId, name: `Rule "${ruleName}"` } as const;
  const reason = describeTrip(trip);
  const caller = { ...services, actor: { ...systemActor, ...placedBy }, idempotencyKey: undefined };
  try {
    await changeHoldOn(caller, scope, { name: "placeHold", input: { scope, reason } }, async (unit) => {
      const claimed = await unit.tx
        .update(ruleTrips)
        .set({ pending: false, holdId: id })
        .where(isPending)
        .returning({ id: ruleTrips.id });
      if (claimed.length === 0) throw new AlreadyPlaced();
      return insertHold(unit, { id, scope, reason, source: "rule", placedBy, endsAt: null }, trippedAt);
    });
    await beginSync(services, id);
  } catch (error) {
    if (!(error instanceof AlreadyPlaced)) throw error;
  }
}

/** A trip that fails here stays pending, so it goes on holding effects, and the job tries again. */
async function placeHolds(services: Services, where: SQL = sql`true`): Promise<void> {
  const { placingTrips, log } = services;
  for (const trip of await readJson(
    services.db.orm,
    rowsOf(ruleTrips, sql`where pending and ${where} order by created_at`),
  )) {
    const placing =
      placingTrips.get(trip.id) ??
      placeHoldOf(services, trip)
        .catch((error) => log.error({ error, tripId: trip.id }, "a rule has tripped, and its hold is not placed yet"))
        .finally(() => placingTrips.delete(trip.id));
    placingTrips.set(trip.id, placing);
    await placing;
  }
}

export function placeTrippedHolds(services: Services): Promise<void> {
  return placeHolds(services);
}

/**
 * Call it before answering that an effect is held by these trips. A worker that stopped the run before the hold stood
 * would get the run straight back. The commit has been made, so nothing here may fail the request.
 */
export async function placeHoldsOfTrips(services: Services, tripIds: Iterable<string>): Promise<void> {
  const ids = [...tripIds];
  if (ids.length === 0) return;
  await placeHolds(services, inArray(ruleTrips.id, ids)).catch((error) =>
    services.log.warn({ error }, "the holds of tripped rules are left to the job"),
  );
}

declare module "@/lib/services/shared/context" {
  interface Services {
    /** The holds that this process is placing, by their trips' ids. */
    placingTrips: Map<string, Promise<void>>;
  }
}
