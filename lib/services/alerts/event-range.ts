import { type SQL, sql } from "drizzle-orm";
import { events } from "@/db/schema";

export interface EventRange {
  after: number;
  upTo: number;
}

/** An event that is over a day old when it is first seen, as after a long outage, raises no alert. */
export function isNewsIn({ after, upTo }: EventRange): SQL {
  return sql`${events.id} > ${after} and ${events.id} <= ${upTo} and ${events.at} > now() - interval '1 day'`;
}
