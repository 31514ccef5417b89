import { type SQL, sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events } from "@/db/schema";
import { EventFollower } from "./follow";

/**
 * For a job that keeps a `cursor` in the log. Gives the function that finds the next range of ids in which no event can
 * still appear. Ids are handed out before commit, so a gap may be filled later. Counting the ids usually shows that
 * there is no gap, without loading any event. If there is one, `EventFollower` waits until it is filled or can never be.
 */
export function eventRanges(cursor: SQL, mostEvents: number) {
  let follower: EventFollower | undefined;
  return async (orm: Executor): Promise<{ after: number; upTo: number }> => {
    const [{ after, newest, count } = { after: 0, newest: 0, count: 0 }] = await readJson(
      orm,
      jsonRows<{ after: number; newest: number; count: number }>(sql`
        select ${cursor} as after, coalesce(max(id), ${cursor}) as newest, count(*)
        from (select id from ${events} where id > ${cursor} order by id limit ${mostEvents}) unread`),
    );
    if (count === newest - after) return { after, upTo: newest };
    if (!follower || follower.position < after) follower = new EventFollower(orm, after);
    // The follower's first empty answer only starts its wait for the gap. That wait is often over at once, so ask
    // twice.
    for (let empty = 0; empty < 2 && follower.position < newest; ) {
      empty = (await follower.next()).length === 0 ? empty + 1 : 0;
    }
    return { after, upTo: follower.position };
  };
}
