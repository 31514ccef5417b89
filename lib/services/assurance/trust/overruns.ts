import { sql } from "drizzle-orm";
import { databaseNow, jsonRows, readJson, readTogether, rowsOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, pauses } from "@/db/schema";
import { blameForOverrun } from "@/lib/domain/assurance/drills/overruns";
import { downtimeSince } from "@/lib/services/engine/queries/outages";

interface Blame {
  /** The last event id that may be counted. It stops short of the first overrun that cannot be judged yet. */
  upTo: number;
  /** The pauses that overran only because of an outage. */
  excusedIds: Set<string>;
}

/** Judges the overruns among the events after `from`, up to `upTo`. */
export async function blameOverruns(executor: Executor, from: number, upTo: number): Promise<Blame> {
  const overruns = await readJson(
    executor,
    jsonRows<{ eventId: number; pauseId: string }>(sql`
      select id as "eventId", data ->> 'pauseId' as "pauseId" from ${events}
      where id > ${from} and id <= ${upTo} and (type = 'pause.overdue' or type = 'pause.stopped' and exists (
        select from ${pauses} where ${pauses.id} = (data ->> 'pauseId')::uuid
          and (overdue_at is not null or outcome = 'aborted')))
      order by id`),
  );
  if (overruns.length === 0) return { upTo, excusedIds: new Set() };
  const ofOverruns = sql`where id = any(${uuidArray(overruns.map(({ pauseId }) => pauseId))})`;
  const found = await readTogether(executor, {
    now: databaseNow,
    pauses: rowsOf(pauses, ofOverruns),
    downtime: downtimeSince(sql`(select min(requested_at) from ${pauses} ${ofOverruns})`),
  });
  const blames = new Map(found.pauses.map((pause) => [pause.id, blameForOverrun(pause, found.downtime, found.now)]));
  const undecided = overruns.find(({ pauseId }) => blames.get(pauseId) === "undecided");
  return {
    upTo: undecided ? Math.max(from, undecided.eventId - 1) : upTo,
    excusedIds: new Set([...blames].flatMap(([pauseId, blame]) => (blame === "outage" ? pauseId : []))),
  };
}
