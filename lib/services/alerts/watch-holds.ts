import { sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { alertDestinations, events, holds } from "@/db/schema";
import { type HoldNotice, occurrenceOfHold } from "@/lib/domain/alerts/occurrences";
import type { Occurrence } from "@/lib/domain/alerts/records";
import { type EventRange, isNewsIn } from "./event-range";

/**
 * Holds that were placed or released. A rule's hold has had the alert of its trip, and a hold that another replaced has
 * let no run go. Unless a destination asks for these, they are left to the History page.
 */
export async function holdOccurrencesIn(tx: Executor, range: EventRange): Promise<Occurrence[]> {
  const found = await readJson(
    tx,
    jsonRows<HoldNotice>(sql`
      select notice.kind, ${holds.id} as "holdId", ${holds.scope}, ${epochMs(events.at)} - ${epochMs(holds.createdAt)} as "stoodMs"
      from ${events} join ${holds} on ${holds.id} = ${events.holdId}
        cross join lateral (select replace(${events.type}, '.', '_') as kind) notice
      where ${isNewsIn(range)} and ${holds.source} <> 'drill'
        and (${events.type} = 'hold.placed' and ${holds.source} <> 'rule'
          or ${events.type} = 'hold.released' and ${events.data} ->> 'cause' <> 'replaced')
        and exists (select from ${alertDestinations} where ${alertDestinations.alertKinds} ? notice.kind)
      order by ${events.id}`),
  );
  return found.map(occurrenceOfHold);
}
