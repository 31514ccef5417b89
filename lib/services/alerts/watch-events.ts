import { sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { agents, alertCursor, events, holdMembers, holds, runs } from "@/db/schema";
import { alarmingEventTypes, describeTrouble } from "@/lib/domain/alerts/occurrences";
import type { Occurrence } from "@/lib/domain/alerts/records";
import type { EventBody } from "@/lib/domain/engine/model/events";
import { EventFollower } from "@/lib/services/engine/events/follow";
import type { Services } from "@/lib/services/shared/context";
import { FAILED_ORDER } from "./failed-orders";
import { gather } from "./gather";
import { withAlertsLocked } from "./tables";

const STRETCH = 10_000;
const STRETCHES_A_PASS = 20;

const cursor = sql<number>`coalesce((select event_id from ${alertCursor}), 0)`;

/** The drill judges such a pause, with the server's own stalls in mind, and raises an alert if it fails. */
const isOverdueOnlyInDrill = sql`${events.type} = 'pause.overdue' and coalesce((
  select bool_and(hold.source = 'drill') from ${holdMembers} member join ${holds} hold on hold.id = member.hold_id
  where member.run_id = ${events.runId} and member.pause_id = (${events.data} ->> 'pauseId')::uuid), false)`;

/** A synthetic drill's runs speak through the drill's own alert. What is over a day old is history. */
async function troubleBetween(tx: Executor, after: number, upTo: number): Promise<Occurrence[]> {
  const found = await readJson(
    tx,
    jsonRows<EventBody & Pick<Occurrence, "agent" | "runId" | "holdId">>(sql`
      select ${events.type}, ${events.data}, ${events.runId} as "runId", ${events.holdId} as "holdId", ${runs.agent}
      from ${events} left join ${runs} on ${runs.id} = ${events.runId}
      where ${events.id} > ${after} and ${events.id} <= ${upTo} and ${events.type} in ${[...alarmingEventTypes]}
        and ${runs.isDrill} is not true and not (${isOverdueOnlyInDrill})
        and ${events.at} > now() - interval '1 day'
      order by ${events.id}`),
  );
  return found.flatMap((event) => {
    const trouble = describeTrouble(event);
    return trouble ? { agent: event.agent, runId: event.runId, holdId: event.holdId, ...trouble } : [];
  });
}

/** Such a hold stands, since the agent may be about to start. But if the name is misspelt, the real agent runs on. */
async function holdsOnUnknownAgents(tx: Executor, after: number, upTo: number): Promise<Occurrence[]> {
  const name = sql`${events.data} -> 'scope' ->> 'agent'`;
  const found = await readJson(
    tx,
    jsonRows<{ agent: string; holdId: string; by: string }>(sql`
      select ${name} as agent, ${events.holdId} as "holdId", ${events.actor} ->> 'name' as by from ${events}
      where ${events.id} > ${after} and ${events.id} <= ${upTo} and ${events.at} > now() - interval '1 day'
        and case when ${events.type} = 'hold.placed' then ${name} is not null
          and not exists (select from ${agents} where ${agents.name} = ${name})
          and not exists (select from ${runs} where ${runs.agent} = ${name}) end
      order by ${events.id}`),
  );
  return found.map(({ agent, holdId, by }) => {
    const message = `${by} asked to pause the agent "${agent}", but no agent has that name. The hold stands and has stopped nothing. Check the spelling.`;
    return { kind: "pause_failed", message, agent, runId: null, holdId };
  });
}

/** Gives the function that searches new events. The cursor commits with what was found, so each event counts once. */
export function eventWatcher(): (services: Services) => Promise<void> {
  let follower: EventFollower | undefined;

  /** Counting ids shows that none is missing without loading an event. Only a gap needs the follower. */
  async function nextStretch(orm: Executor): Promise<{ after: number; upTo: number }> {
    const [{ after, newest, count } = { after: 0, newest: 0, count: 0 }] = await readJson(
      orm,
      jsonRows<{ after: number; newest: number; count: number }>(sql`
        select ${cursor} as after, coalesce(max(id), ${cursor}) as newest, count(*)
        from (select id from ${events} where id > ${cursor} order by id limit ${STRETCH}) stretch`),
    );
    if (count === newest - after) return { after, upTo: newest };
    if (!follower || follower.position < after) follower = new EventFollower(orm, after);
    // The first empty answer only begins the wait for a gap, which is often over at once.
    for (let empty = 0; empty < 2 && follower.position < newest; ) {
      empty = (await follower.next()).length === 0 ? empty + 1 : 0;
    }
    return { after, upTo: follower.position };
  }

  return async (services) => {
    for (let stretches = 0; stretches < STRETCHES_A_PASS; stretches++) {
      const { after, upTo } = await nextStretch(services.db.orm);
      if (upTo <= after) return;
      await withAlertsLocked(services, async (tx) => {
        const searchedUpTo = await readJson(tx, cursor);
        if (searchedUpTo >= upTo) return;
        const missed = await holdsOnUnknownAgents(tx, searchedUpTo, upTo);
        for (const { holdId, message } of missed) services.log.warn({ holdId, cause: message }, FAILED_ORDER);
        await gather(tx, [...(await troubleBetween(tx, searchedUpTo, upTo)), ...missed]);
        const moved = { eventId: upTo };
        await tx.insert(alertCursor).values(moved).onConflictDoUpdate({ target: alertCursor.id, set: moved });
      });
      if (upTo - after < STRETCH) return;
      await new Promise(setImmediate);
    }
  };
}
