/**
 * Reads what the runs in a hold's scope did before it. It is kept in the hold's report, and is read again only while
 * an effect from before the hold is in flight.
 * It goes a slice at a time, takes no lock and gives way to presses, so call it outside any transaction.
 */
import { type SQL, sql } from "drizzle-orm";
import { databaseNow, epochMs, jsonRows, readJson, readTogether, rowsOf, timestampOf } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, rules, ruleTrips, runs } from "@/db/schema";
import type { LeadUp } from "@/lib/contract/assurance/lead-up";
import { candidateFor, OfferCheck } from "@/lib/domain/assurance/reviews/lead-up/offer";
import { StreakFinder, signsOf, type Trouble, worstFirst } from "@/lib/domain/assurance/reviews/lead-up/signs";
import { type Spender, SpendingFinder } from "@/lib/domain/assurance/reviews/lead-up/spending";
import { LeadUpTally } from "@/lib/domain/assurance/reviews/lead-up/tally";
import { budgetStartOf } from "@/lib/domain/engine/model/budget";
import type { HoldRecord } from "@/lib/domain/engine/model/records";
import type { Exemption } from "@/lib/domain/engine/model/rules";
import { effectOf, inScope } from "@/lib/domain/engine/model/scope";
import type { RecordedOperation, TrialRun } from "@/lib/domain/engine/rules/trial";
import { iso } from "@/lib/domain/shared/time";
import { withinScope } from "@/lib/services/engine/queries/filters";
import { exemptions } from "@/lib/services/engine/queries/world";
import {
  isAdmission,
  isCounted,
  isEnd,
  lastIdBefore,
  operationName,
  readOperations,
  readTrialRuns,
  withEventIds,
} from "@/lib/services/engine/rules/recorded";
import type { Services } from "@/lib/services/shared/context";
import { isUpgraded } from "@/lib/services/shared/upgrade";
import { readOverspending } from "./overspending";

const LEAD_UP_MS = 900_000;
/** Later than this, retention may have removed events, and the lead-up would pass for a quiet one. */
const READABLE_FOR_MS = 3_600_000;
/** A hold on chosen runs finds their events by an index. Any other searches all of the project's. */
const MOST_EVENTS_SEARCHED = 200_000;
const MOST_OPERATIONS = 50_000;
const MOST_TRIPS = 1000;
const SLICE_OPERATIONS = 2000;
const SLICE_RUNS = 1000;

/** Runs that have finished count too: the harm may have been done by many short ones. */
function runsConcerned({ scope }: HoldRecord, since: number, inRange: SQL): SQL {
  const effect = effectOf(scope);
  const usedEffect =
    effect === undefined
      ? sql`true`
      : sql`${runs.id} in (select run_id from ${events} where ${inRange} and ${isAdmission} and ${operationName} = ${effect})`;
  const ids = sql`select ${runs.id} from ${runs} where ${withinScope(scope)} and not ${runs.isDrill} and ${usedEffect}
    and (${runs.finishedAt} is null or ${runs.finishedAt} >= ${timestampOf(since)})`;
  return "runIds" in scope ? sql`run_id = any(array(${ids}))` : sql`run_id in (${ids})`;
}

/**
 * Finds what became of the effects that were admitted among these events and did not end there. A pause waits for them,
 * so they land after the hold, and leaving them out would pass them off as stopped.
 */
async function findDrained(orm: Executor, eventIds: number[]): Promise<{ endIds: number[]; inFlight: number }> {
  const drained = await readJson(
    orm,
    jsonRows<{ id: number | null; isEnd: boolean | null }>(sql`
      select next.id, next.is_end as "isEnd" from (
        select run_id, data ->> 'operationId' as operation_id, max(id) as started_id
        from ${events} where ${withEventIds(eventIds)} and data ->> 'kind' = 'effect'
        group by 1, 2 having bool_and(type = 'operation.started')
      ) open left join lateral (
        select id, ${isEnd} as is_end from ${events}
        where run_id = open.run_id and id > open.started_id and data ->> 'operationId' = open.operation_id
          and type in ('operation.ended', 'effect.unknown')
        order by id limit 1
      ) next on true order by next.id`),
  );
  return {
    endIds: drained.flatMap(({ id, isEnd }) => (id !== null && isEnd ? id : [])),
    inFlight: drained.filter(({ id }) => id === null).length,
  };
}

async function findRecords(orm: Executor, hold: HoldRecord, placedId: number) {
  const since = budgetStartOf(hold) - LEAD_UP_MS;
  const wantedId = await lastIdBefore(orm, since, placedId);
  const afterId = "runIds" in hold.scope ? wantedId : Math.max(wantedId, placedId - MOST_EVENTS_SEARCHED);
  const inRange = sql`${events.id} > ${afterId} and ${events.id} < ${placedId}`;
  const concerned = runsConcerned(hold, since, inRange);
  const { latestIds, ...found } = await readTogether(orm, {
    latestIds: sql<number[]>`array(select id from ${events}
      where ${inRange} and ${concerned} and ${isCounted} order by id desc limit ${MOST_OPERATIONS + 1})`,
    trips: rowsOf(
      ruleTrips,
      sql`where created_at between ${timestampOf(since)} and ${timestampOf(hold.createdAt)} and ${concerned}
        order by created_at limit ${MOST_TRIPS}`,
    ),
    ownTrips: rowsOf(ruleTrips, sql`where id = ${hold.id}`),
    rules: rowsOf(rules, sql`where mode = 'observe'`),
    exemptions,
  });
  const cutAtId = latestIds[MOST_OPERATIONS] ?? (afterId > wantedId ? afterId : undefined);
  const timeAfter = (id: number) =>
    sql<number>`(select ${epochMs(events.at)} from ${events} where id > ${id} order by id limit 1)`;
  const from = cutAtId === undefined ? since : Math.min(await readJson(orm, timeAfter(cutAtId)), budgetStartOf(hold));
  const before = latestIds.slice(0, MOST_OPERATIONS).reverse();
  const { endIds, inFlight } = await findDrained(orm, before);
  return { ...found, from, isCut: cutAtId !== undefined, inFlight, eventIds: [...before, ...endIds] };
}

async function giveWay({ traffic }: Services): Promise<void> {
  await new Promise(setImmediate);
  await traffic.giveWayToPresses();
}

async function playOperations(services: Services, { scope }: HoldRecord, eventIds: number[], exempt: Exemption[]) {
  const { orm } = services.db;
  const [tally, streaks, spending] = [new LeadUpTally(), new StreakFinder(exempt), new SpendingFinder()];
  const runsById = new Map<string, TrialRun>();
  const slices: RecordedOperation[][] = [];
  for (let start = 0; start < eventIds.length; start += SLICE_OPERATIONS) {
    await giveWay(services);
    const slice = await readOperations(orm, withEventIds(eventIds.slice(start, start + SLICE_OPERATIONS)));
    const newIds = new Set(slice.map(([runId]) => runId).filter((runId) => !runsById.has(runId)));
    for (const run of await readTrialRuns(orm, newIds)) runsById.set(run.id, run);
    for (const operation of slice) {
      const run = runsById.get(operation[0]);
      if (!run) continue;
      tally.add(operation, run.agent);
      streaks.add(operation, run);
      const ancestors = run.ancestorIds.flatMap((id) => runsById.get(id) ?? []);
      spending.add(operation, [...ancestors.filter((ancestor) => inScope(scope, ancestor)), run]);
    }
    slices.push(slice);
  }
  return { totals: tally.result(), streaks: streaks.found(), suspects: spending.suspectsByAgent(), runsById, slices };
}

async function findOverspending(
  services: Services,
  suspects: Map<string, Spender[]>,
  span: { from: number; to: number },
) {
  const found: Trouble[][] = [];
  for (const [agent, ofAgent] of suspects) {
    for (let start = 0; start < ofAgent.length; start += SLICE_RUNS) {
      await giveWay(services);
      found.push(await readOverspending(services.db.orm, agent, ofAgent.slice(start, start + SLICE_RUNS), span));
    }
  }
  return found.flat();
}

async function checkOffer(services: Services, check: OfferCheck, slices: RecordedOperation[][]) {
  for (const slice of slices) {
    await giveWay(services);
    for (const operation of slice) check.add(operation);
  }
  return check.result();
}

/** Null for a drill's hold, and while a 0.1.0 replica may be running, which records no loops and knows no `runaway`. */
export async function readLeadUp(services: Services, hold: HoldRecord): Promise<LeadUp | null> {
  const { orm } = services.db;
  if (hold.source === "drill" || !(await isUpgraded(services, orm))) return null;
  const { now, placedId } = await readTogether(orm, {
    now: databaseNow,
    placedId: sql<
      number | null
    >`(select id from ${events} where hold_id = ${hold.id} and type = 'hold.placed' order by id limit 1)`,
  });
  if (placedId === null || now - hold.createdAt > READABLE_FOR_MS) return null;
  await giveWay(services);
  const {
    from,
    isCut,
    inFlight,
    eventIds,
    ownTrips: [ownTrip],
    ...found
  } = await findRecords(orm, hold, placedId);
  const { totals, streaks, suspects, runsById, slices } = await playOperations(
    services,
    hold,
    eventIds,
    found.exemptions,
  );
  const troubles = worstFirst([
    ...streaks,
    ...(await findOverspending(services, suspects, { from, to: hold.createdAt })),
  ]);
  const trips = ownTrip ? [ownTrip, ...found.trips.filter(({ id }) => id !== ownTrip.id)] : found.trips;
  const candidate = ownTrip ? undefined : candidateFor(troubles, trips, found.rules);
  // A rule asks for its hold by tripping.
  const requestedAt = ownTrip?.createdAt ?? budgetStartOf(hold);
  return {
    from: iso(from),
    to: iso(budgetStartOf(hold)),
    isCut,
    inFlight,
    ...totals,
    ...signsOf(troubles, trips, ownTrip, requestedAt),
    caughtBy: ownTrip ? { ruleId: ownTrip.ruleId, name: ownTrip.ruleName } : null,
    offer: candidate ? await checkOffer(services, new OfferCheck(candidate, runsById, trips), slices) : null,
  };
}
