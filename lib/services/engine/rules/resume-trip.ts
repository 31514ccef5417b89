import { eq, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { familyMeters, rules, ruleTrips, runs } from "@/db/schema";
import { ruleOperations } from "@/lib/contract/engine/rules";
import type { Meter } from "@/lib/domain/engine/model/meter";
import type { TripRecord } from "@/lib/domain/engine/model/rules";
import { isBreach, limitOf } from "@/lib/domain/engine/rules/condition";
import { refOf } from "@/lib/domain/shared/actors";
import { changeHoldOn } from "@/lib/services/engine/holds/change-hold";
import { endHold } from "@/lib/services/engine/holds/end";
import { authoriseHold } from "@/lib/services/engine/holds/rights";
import { beginSync, finishSync } from "@/lib/services/engine/holds/sync";
import { findHold } from "@/lib/services/engine/queries/holds";
import { authorise } from "@/lib/services/shared/authorise";
import type { Caller } from "@/lib/services/shared/context";
import { ServiceError } from "@/lib/services/shared/errors";
import { parse } from "@/lib/services/shared/parse";
import type { Trip } from "@/sdk/src/protocol";
import { lockRule, rewriteRule } from "./change";
import { readTrips } from "./read";

const refuse = (message: string): ServiceError => new ServiceError("invalid_input", message);

/** The mark is in the run's own meter, or for a total of a run with children, in its family's. */
async function raiseLimit(tx: Executor, trip: TripRecord, limit: number): Promise<void> {
  const { measure, windowMs } = limitOf(trip.when);
  if (windowMs !== undefined)
    throw refuse("limit: this limit is shared by the rule's whole scope. Edit the rule, and then resume");
  if (measure !== "costUsd" && !Number.isSafeInteger(limit)) throw refuse("limit: must be a whole number");
  // A mark of a count that the rule no longer keeps would take the limit, and never be read.
  if ((await tx.$count(rules, eq(rules.meterId, trip.meterId))) === 0)
    throw refuse("limit: the rule has been deleted, or now counts something else. Resume without a limit");
  const raised = (meter: Meter | null): Meter | null => {
    const mark = meter?.marks?.find(({ meterId }) => meterId === trip.meterId);
    if (!meter?.marks || !mark) return meter;
    // The mark has followed what was still in flight at the trip.
    const reached = Math.max(trip.evidence.value, mark.from);
    if (isBreach(measure, reached, limit))
      throw refuse(`limit: the run is at ${reached}, so it would trip again at once`);
    return { ...meter, marks: meter.marks.map((each) => (each === mark ? { ...mark, limit, paused: false } : each)) };
  };
  for (const [table, id] of [
    [runs, runs.id],
    [familyMeters, familyMeters.runId],
  ] as const) {
    const [row] = await tx.select({ meter: table.meter }).from(table).where(eq(id, trip.runId)).for("update");
    if (row)
      await tx
        .update(table)
        .set({ meter: raised(row.meter) })
        .where(eq(id, trip.runId));
  }
}

async function exempt(tx: Executor, trip: TripRecord, names: string[]): Promise<void> {
  const rule = await lockRule(tx, trip.ruleId);
  if (!("repeats" in rule.when)) throw refuse("except: goes only with a rule on repeats");
  const except = [...new Set([...(rule.when.except ?? []), ...names])];
  await rewriteRule(tx, rule, { when: { ...rule.when, except } });
}

/** With neither `limit` nor `except`, this is the same as releasing the hold: the run gets its allowance once more. */
export async function resumeTrip(caller: Caller, given: unknown): Promise<Trip> {
  authorise(caller, "operate");
  const input = parse(ruleOperations.resumeTrip.input, given);
  const { tripId, limit, except, reason } = input;
  if (limit !== undefined && except) throw refuse("except: does not go with limit");
  const { orm } = caller.db;
  const isThis = eq(ruleTrips.id, tripId);
  const [trip] = await orm.select().from(ruleTrips).where(isThis);
  if (!trip) throw new ServiceError("not_found", `There is no trip ${tripId}.`);
  if (trip.holdId === null) throw new ServiceError("wrong_state", "This trip has placed no hold.");
  const { scope } = await findHold(orm, tripId);
  await finishSync(caller, tripId);
  const { ruleId, ruleName, evidence } = trip;
  const audited = { ...input, holdId: tripId, ruleId, ruleName, previousLimit: limit && evidence.limit };
  await changeHoldOn(caller, scope, { name: "resumeTrip", input: audited }, async (unit) => {
    const hold = await findHold(unit.tx, tripId);
    authoriseHold(caller, hold);
    if (hold.releasedAt !== null) throw new ServiceError("wrong_state", "This trip's hold has already been released.");
    if (limit !== undefined) await raiseLimit(unit.tx, trip, limit);
    if (except) await exempt(unit.tx, trip, except);
    const remedy = except ? "exempt" : limit === undefined ? null : "limit";
    await unit.tx.update(ruleTrips).set({ remedy }).where(isThis);
    await endHold(unit, tripId, refOf(caller.actor), "command", reason);
    return tripId;
  });
  await beginSync(caller, tripId);
  const [resumed] = await readTrips(orm, sql`${isThis}`, 1);
  return resumed as Trip;
}
