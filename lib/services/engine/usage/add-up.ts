/** Adds new events to the sums of usage. The cursor commits with the sums, so each event counts once on any replica. */
import { type SQL, sql } from "drizzle-orm";
import { databaseNow, insertInto, jsonRows, readTogether, uuidArray, writeTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import {
  events,
  runMinutes,
  runs,
  runTools,
  runWeights,
  toolMinutes,
  toolTotals,
  tripTotals,
  usageCursor,
} from "@/db/schema";
import { type TalliedRun, Tally, type Tool } from "@/lib/domain/engine/usage/tally";
import { eventRanges } from "@/lib/services/engine/events/ranges";
import { addingSums } from "@/lib/services/engine/queries/usage-sums";
import { isCounted } from "@/lib/services/engine/rules/recorded";
import type { Services } from "@/lib/services/shared/context";
import { isCountedInAnyVersion, readCounted } from "./counted";
import { countedUpToId, lockCursor } from "./cursor";

/** Adding up a range keeps the server's one thread busy, and a press of Pause may be next in line. */
const EVENTS_PER_RANGE = 4000;
const RANGES_PER_PASS = 25;

async function tallyOf(tx: Executor, where: SQL): Promise<Tally> {
  const counted = await readCounted(tx, where);
  if (counted.length === 0) return new Tally([], 0);
  const { now, found, knownTools } = await readTogether(
    tx,
    {
      now: databaseNow,
      found: jsonRows<TalliedRun>(sql`
        select *, array(select name from ${runTools} where run_id = found_run.id) as tools from found_run`),
      knownTools: jsonRows<Tool>(
        sql`select agent, kind, name from ${toolTotals} where agent in (select agent from found_run)`,
      ),
    },
    sql`with found_run as materialized (
      select id, agent, ancestor_ids as "ancestorIds" from ${runs}
      where id = any(${uuidArray(new Set(counted.map(({ runId }) => runId)))}))`,
  );
  const runsById = new Map(found.map((run) => [run.id, run]));
  const tally = new Tally(knownTools, now);
  for (const each of counted) {
    const run = runsById.get(each.runId);
    if (run) tally.add(run, each);
  }
  return tally;
}

function orElse(insert: SQL | undefined, key: SQL, assignments: SQL): SQL | undefined {
  return insert && sql`${insert} on conflict (${key}) do update set ${assignments}`;
}

function writesOf(tally: Tally): (SQL | undefined)[] {
  const weights = [...tally.runWeights].map(([runId, weight]) => ({ runId, weight }));
  return [
    orElse(
      insertInto(toolTotals, [...tally.toolTotals.values()]),
      sql`agent, kind, name`,
      sql`${addingSums(toolTotals)}, last_at = excluded.last_at,
        unpriced_model = coalesce(excluded.unpriced_model, ${toolTotals}.unpriced_model)`,
    ),
    orElse(
      insertInto(toolMinutes, [...tally.toolMinutes.values()]),
      sql`minute, agent, kind, name`,
      addingSums(toolMinutes),
    ),
    orElse(insertInto(runMinutes, [...tally.runMinutes.values()]), sql`run_id, minute`, addingSums(runMinutes)),
    orElse(insertInto(runWeights, weights), sql`run_id`, sql`weight = ${runWeights}.weight + excluded.weight`),
    insertInto(runTools, tally.runTools, "skip"),
  ];
}

function addingTrips(isInRange: SQL): SQL {
  return sql`
    insert into ${tripTotals} (agent, mode, trips)
    select run.agent, data ->> 'mode', count(*)
    from (select run_id, data from ${events} where ${isInRange} and type = 'rule.tripped') trip,
      lateral (select agent from ${runs} where id = trip.run_id offset 0) run
    group by 1, 2
    on conflict (agent, mode) do update set trips = ${tripTotals}.trips + excluded.trips`;
}

/** Gives false if another replica is counting. */
async function addUpTo(tx: Executor, upTo: number): Promise<boolean> {
  const cursor = await lockCursor(tx);
  if (!cursor) return false;
  if (cursor.eventId >= upTo) return true;
  const isInRange = sql`id > ${cursor.eventId} and id <= ${upTo}`;
  const tally = await tallyOf(tx, sql`${isInRange} and ${cursor.sweep.isDone ? isCounted : isCountedInAnyVersion}`);
  await writeTogether(tx, [
    ...writesOf(tally),
    addingTrips(isInRange),
    sql`update ${usageCursor} set event_id = ${upTo}`,
  ]);
  return true;
}

/** Gives the function that counts new events, and says whether it reached the last. With none it writes nothing. */
export function usageAdder(): (services: Services, shutdown?: AbortSignal) => Promise<boolean> {
  const nextRange = eventRanges(countedUpToId, EVENTS_PER_RANGE);
  return async ({ db, traffic }, shutdown) => {
    for (let ranges = 0; ranges < RANGES_PER_PASS && !shutdown?.aborted; ranges++) {
      const { after, upTo } = await nextRange(db.orm);
      if (upTo <= after) return true;
      await traffic.giveWayToPresses();
      if (!(await db.transaction((tx) => addUpTo(tx, upTo)))) return false;
      if (upTo - after < EVENTS_PER_RANGE) return true;
      if (traffic.areHoldsSyncing) return false;
    }
    return false;
  };
}
