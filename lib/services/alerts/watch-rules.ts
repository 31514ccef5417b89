import { sql } from "drizzle-orm";
import { jsonRows, readTogether, rowsOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, ruleTrips, runs } from "@/db/schema";
import type { EventData } from "@/lib/contract/engine/events";
import type { Occurrence } from "@/lib/domain/alerts/records";
import { occurrenceOfProblem, occurrenceOfTrip } from "@/lib/domain/alerts/rule-occurrences";
import { type EventRange, isNewsIn } from "./event-range";

/** A synthetic drill answers for its own runs. But one of them can tip over a shared limit, which concerns real runs. */
const isOnlyOfDrill = sql`(${ruleTrips.scope} ? 'runIds'
  and exists (select from ${runs} where ${runs.id} = ${ruleTrips.runId} and ${runs.isDrill}))`;

export async function ruleOccurrencesIn(tx: Executor, range: EventRange): Promise<Occurrence[]> {
  const tripIds = sql`array(select (data ->> 'tripId')::uuid from ${events} where ${isNewsIn(range)} and type = 'rule.tripped')`;
  const { trips, problems } = await readTogether(tx, {
    trips: rowsOf(ruleTrips, sql`where id = any(${tripIds}) and not ${isOnlyOfDrill} order by created_at`),
    problems: jsonRows<{ data: EventData["rule.unevaluable"] }>(
      sql`select data from ${events} where ${isNewsIn(range)} and type = 'rule.unevaluable' order by id`,
    ),
  });
  return [...trips.map(occurrenceOfTrip), ...problems.map(({ data }) => occurrenceOfProblem(data))];
}
