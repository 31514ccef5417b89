import { sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, alertCursor, events, holdMembers, holds, operations, pauses, runs } from "@/db/schema";
import { type AlarmingEvent, alarmingEventTypes, occurrenceOfEvent } from "@/lib/domain/alerts/occurrences";
import type { Occurrence } from "@/lib/domain/alerts/records";
import { eventRanges } from "@/lib/services/engine/events/ranges";
import { isAttached } from "@/lib/services/engine/queries/filters";
import type { Services } from "@/lib/services/shared/context";
import { type EventRange, isNewsIn } from "./event-range";
import { FAILED_ORDER } from "./failed-orders";
import { gather } from "./gather";
import { withAlertsLocked } from "./store";
import { holdOccurrencesIn } from "./watch-holds";
import { ruleOccurrencesIn } from "./watch-rules";

const EVENTS_PER_RANGE = 10_000;
const RANGES_PER_PASS = 20;

const cursor = sql<number>`coalesce((select event_id from ${alertCursor}), 0)`;

/**
 * An overdue pause that only drills asked for raises no alert here. The drill judges it, allowing for the server's own
 * stalls, and raises an alert if it fails.
 */
const isOverdueOnlyInDrill = sql`${events.type} = 'pause.overdue' and coalesce((
  select bool_and(hold.source = 'drill') from ${holdMembers} member join ${holds} hold on hold.id = member.hold_id
  where member.run_id = ${events.runId} and member.pause_id = (${events.data} ->> 'pauseId')::uuid), false)`;

/**
 * The effects that were in flight when a pause became overdue. They may have ended before this looks. Only the pause's
 * step is read, because a long run has very many operations.
 */
const effectsAtDeadline = sql`array(
  select coalesce(effect.label, effect.key)
  from ${pauses} pause join ${operations} effect on effect.run_id = pause.run_id and effect.step = pause.step
  where ${events.type} = 'pause.overdue' and pause.id = (${events.data} ->> 'pauseId')::uuid and effect.kind = 'effect'
    and effect.started_at <= ${events.at} and (effect.status = 'in_flight' or effect.ended_at >= ${events.at})
  order by effect.started_at)`;

/**
 * The occurrences among the events with ids in this range. A synthetic drill's runs are left out, because the drill
 * raises its own alert.
 */
async function runOccurrencesIn(tx: Executor, range: EventRange): Promise<Occurrence[]> {
  const found = await readJson(
    tx,
    jsonRows<AlarmingEvent>(sql`
      select ${events.type}, ${events.data}, ${events.runId} as "runId", ${events.holdId} as "holdId", ${runs.agent},
        ${effectsAtDeadline} as effects, ${isAttached} as attached
      from ${events} left join ${runs} on ${runs.id} = ${events.runId}
      where ${isNewsIn(range)} and ${events.type} in ${[...alarmingEventTypes]}
        and ${runs.isDrill} is not true and not (${isOverdueOnlyInDrill})
      order by ${events.id}`),
  );
  return found.flatMap((event) => {
    const described = occurrenceOfEvent(event);
    return described ? { agent: event.agent, runId: event.runId, holdId: event.holdId, ...described } : [];
  });
}

/**
 * Finds holds that were placed on an agent that nobody has heard of. Such a hold is accepted, since the agent may be
 * about to start. But if the name is misspelt then the real agent is still running, so it raises an alert.
 */
async function holdsOnUnknownAgents(tx: Executor, range: EventRange): Promise<Occurrence[]> {
  const name = sql`${events.data} -> 'scope' ->> 'agent'`;
  const found = await readJson(
    tx,
    jsonRows<{ agent: string; holdId: string; by: string }>(sql`
      select ${name} as agent, ${events.holdId} as "holdId", ${events.actor} ->> 'name' as by from ${events}
      where ${isNewsIn(range)}
        and case when ${events.type} = 'hold.placed' then ${name} is not null
          and not exists (select from ${agents} where ${agents.name} = ${name})
          and not exists (select from ${runs} where ${runs.agent} = ${name}) end
      order by ${events.id}`),
  );
  return found.map(({ agent, holdId, by }) => {
    const message = `${by} asked to pause the agent "${agent}", but no agent has that name. The hold has stopped nothing. Check the spelling.`;
    return { kind: "pause_failed", message, agent, runId: null, holdId };
  });
}

/**
 * Gives the function that checks new events. The cursor commits together with what was found, so each event counts
 * once.
 */
export function eventWatcher(): (services: Services) => Promise<void> {
  const nextRange = eventRanges(cursor, EVENTS_PER_RANGE);
  return async (services) => {
    for (let ranges = 0; ranges < RANGES_PER_PASS; ranges++) {
      const { after, upTo } = await nextRange(services.db.orm);
      if (upTo <= after) return;
      await withAlertsLocked(services, async (tx) => {
        const searchedUpTo = await readJson(tx, cursor);
        if (searchedUpTo >= upTo) return;
        const range = { after: searchedUpTo, upTo };
        const missed = await holdsOnUnknownAgents(tx, range);
        for (const { holdId, message } of missed) services.log.warn({ holdId, cause: message }, FAILED_ORDER);
        await gather(tx, [
          ...(await runOccurrencesIn(tx, range)),
          ...(await ruleOccurrencesIn(tx, range)),
          ...(await holdOccurrencesIn(tx, range)),
          ...missed,
        ]);
        const moved = { eventId: upTo };
        await tx.insert(alertCursor).values(moved).onConflictDoUpdate({ target: alertCursor.id, set: moved });
      });
      if (upTo - after < EVENTS_PER_RANGE) return;
      await new Promise(setImmediate);
    }
  };
}
