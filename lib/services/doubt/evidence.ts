/** Fetches what may put a stop in doubt. Whether it does is for `lib/domain/doubt.ts` to say. */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, uuidArray } from "@/db/bulk";
import { operations, pauses, runs, strayWrites } from "@/db/schema";
import type { DoubtEvidence, DoubtFact } from "@/lib/domain/doubt";
import type { World } from "@/lib/domain/world";
import { unknownEffect } from "@/lib/services/effects/unknown";
import { shownStatus } from "@/lib/services/runs/filters";

/**
 * The rows of `DoubtFact`, for the runs whose `run_id` meets `ofRuns`. Each kind has a partial index that holds little
 * else. `offset 0` keeps the look-up of each fact's run on the primary key.
 */
function factRows(ofRuns: SQL): SQL {
  return sql`
    select kind, fact.id, run_id as "runId", source.agent, source.ancestor_ids as "ancestorIds", subject,
      ${epochMs(sql`began_at`)} as "from",
      ${epochMs(sql`case kind when 'leak' then began_at when 'unconfirmed_stop' then source.finished_at end`)} as "to"
    from (
      select 'unknown_effect' as kind, id, run_id, coalesce(label, key) as subject, created_at as began_at
      from ${operations} where ${unknownEffect} and ${ofRuns}
      union all
      select 'unconfirmed_stop', id, run_id, null, requested_at
      from ${pauses} where outcome = 'worker_lost' and released_at is null and ${ofRuns}
      union all
      select 'leak', id, run_id, description, reported_at from ${strayWrites} where leaked and ${ofRuns}
    ) fact cross join lateral (select agent, ancestor_ids, finished_at from ${runs} where id = fact.run_id offset 0) source`;
}

/** The ids of some runs and of their descendants. `chosen` is a subquery that gives `id` and `has_children`. */
export function familiesOf(chosen: SQL): SQL {
  return sql`
    select id from (${chosen}) chosen
    union
    select id from ${runs}
    where parent_id is not null and ancestor_ids && array(select id from (${chosen}) chosen where has_children)`;
}

/** For a page of runs: it goes down to their descendants, so its cost does not depend on the rest of the fleet. */
export function factsOfFamilies(chosen: SQL): JsonSql<DoubtFact[]> {
  return jsonRows(factRows(sql`run_id = any(array(${familiesOf(chosen)}))`));
}

/**
 * For counts: it goes up from the facts to the runs that meet `where`, so its cost does not depend on their number.
 * `is true` makes each `in` a hashed look-up. The planner expects few facts, and would join them in a nested loop even
 * when a lost worker has left thousands.
 */
export function doubtEvidence(world: World, where: SQL): JsonSql<DoubtEvidence> {
  return sql`(
    with fact as materialized (${factRows(sql`true`)}),
    lineage as materialized (select id as fact_id, unnest("ancestorIds" || "runId") as run_id from fact),
    suspect as materialized (
      select ${runs.id}, ${runs.agent}, ${shownStatus(world)} as status, ${runs.holdIds} as "holdIds",
        ${epochMs(runs.finishedAt)} as "finishedAt",
        (select json_build_object('requestedAt', ${epochMs(pauses.requestedAt)}, 'releasedAt', ${epochMs(pauses.releasedAt)})
          from ${pauses} where ${pauses.id} = ${runs.pauseId}) as pause
      from (select distinct run_id as suspect_id from lineage) named
        cross join lateral (select * from ${runs} where id = named.suspect_id offset 0) ${runs}
      where ${where})
    select json_build_object(
      'suspects', ${jsonRows(sql`select * from suspect order by id`)},
      'facts', ${jsonRows(sql`
        select * from fact
        where (id in (select fact_id from lineage where (run_id in (select id from suspect)) is true)) is true`)}))`;
}

/** Runs that a hold has stopped or is stopping, and those that ended under one that still stands. */
export function underAnyHold(world: World): SQL {
  return sql`(${runs.status} = 'paused' or ${runs.holdIds} && ${uuidArray(world.holds.map(({ id }) => id))})`;
}
