/** Finds the rule that has shut an attached run's gate, so that its agent can be told. */
import { sql } from "drizzle-orm";
import { readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holds, ruleTrips, runs } from "@/db/schema";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import type { TripRecord } from "@/lib/domain/engine/model/rules";
import { effectOf, inScope } from "@/lib/domain/engine/model/scope";
import { tripRefusal } from "@/lib/domain/engine/rules/words";

/** A trip holds effects from its own commit on, so one whose hold has yet to be placed is among these. */
export const standingTrips = rowsOf(
  ruleTrips,
  sql`where id = any(array(
    select id from ${ruleTrips} where pending
    union all select id from ${holds} where source = 'rule' and released_at is null)) order by created_at`,
);

/** A trip that is narrowed to one effect counts once the run has joined its hold, or asks for that `effect`. */
export function tripWords(trips: TripRecord[], run: RunRecord, effect?: string): string | undefined {
  const trip = trips.find(({ id, scope }) => {
    const isReached = run.holdIds.includes(id) || (effectOf(scope) ?? effect) === effect;
    return isReached && inScope(scope, run) && !run.releasedHoldIds.includes(id);
  });
  return trip && tripRefusal(trip);
}

export async function readTripWords(executor: Executor, runId: string, effect: string): Promise<string | undefined> {
  const found = await readTogether(executor, { runs: rowsOf(runs, sql`where id = ${runId}`), trips: standingTrips });
  return found.runs[0] && tripWords(found.trips, found.runs[0], effect);
}
