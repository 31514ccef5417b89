/**
 * Queries for the facts that may put a stop in doubt: unknown effects, leaks and unconfirmed stops. Whether a fact does
 * so is decided in `lib/domain/engine/model/doubt.ts`.
 */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, type JsonSql, jsonRows, readJson, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { holdMembers, holds, operations, pauses, runs, strayWrites } from "@/db/schema";
import { type DoubtEvidence, type DoubtFact, type FactsByRun, factsByRun } from "@/lib/domain/engine/model/doubt";
import type { World } from "@/lib/domain/engine/model/records";
import { shownStatus, unfinished, withIds } from "./filters";

/** The rows of `operations` for which the domain's `isUnknown` holds. Each side of the `or` has an index by run. */
export const unknownEffect: SQL = sql`(
  ${operations.kind} = 'effect' and (${operations.status} = 'unknown' or ${operations.ambiguous}))`;

/**
 * `doubtEvidence` reads every fact while there are at most this many, and beyond that only those of the runs in
 * question.
 */
const FEW_FACTS = 1000;

/**
 * The facts of the runs whose `run_id` meets `ofRuns`. Each kind of fact has a small partial index, so this is cheap.
 */
function storedFacts(ofRuns: SQL): SQL {
  return sql`
    select 'unknown_effect' as kind, id, run_id, coalesce(label, key) as subject, coalesce(started_at, created_at) as began_at
    from ${operations} where ${unknownEffect} and ${ofRuns}
    union all
    select 'unconfirmed_stop', id, run_id, null, requested_at
    from ${pauses} where outcome = 'worker_lost' and released_at is null and ${ofRuns}
    union all
    select 'leak', id, run_id, description, reported_at from ${strayWrites} where leaked and ${ofRuns}`;
}

/** While this is false, nothing at all is in doubt. */
export const hasAnyFact: JsonSql<boolean> = sql`exists (${storedFacts(sql`true`)})`;

/** The rows of `DoubtFact`. `offset 0` keeps the look-up of each fact's run on the primary key. */
function factRows(stored: SQL): SQL {
  return sql`
    select kind, fact.id, run_id as "runId", source.agent, source.ancestor_ids as "ancestorIds", subject,
      ${epochMs(sql`began_at`)} as "from",
      ${epochMs(sql`case kind when 'leak' then began_at when 'unconfirmed_stop' then source.finished_at end`)} as "to"
    from (${stored}) fact
      cross join lateral (select agent, ancestor_ids, finished_at from ${runs} where id = fact.run_id offset 0) source`;
}

/** The ids of some runs and of their descendants. `chosen` is a subquery that gives `id` and `has_children`. */
export function familiesOf(chosen: SQL): SQL {
  return sql`
    select id from (${chosen}) chosen
    union
    select id from ${runs}
    where parent_id is not null and ancestor_ids && array(select id from (${chosen}) chosen where has_children)`;
}

function storedOfFamilies(chosen: SQL): SQL {
  return storedFacts(sql`run_id = any(array(${familiesOf(chosen)}))`);
}

/**
 * The facts of some runs and their descendants, for a page of runs. Its cost does not depend on the size of the fleet.
 */
export function factsOfFamilies(chosen: SQL): JsonSql<DoubtFact[]> {
  return jsonRows(factRows(storedOfFamilies(chosen)));
}

export async function readFactsOf(executor: Executor, runIds: string[]): Promise<FactsByRun> {
  return factsByRun(
    await readJson(executor, factsOfFamilies(sql`select id, has_children from ${runs} where ${withIds(runIds)}`)),
  );
}

/**
 * What is needed to count the runs in doubt among those that meet `where`. Those runs must be unfinished, or have
 * finished under a hold that still stands.
 *
 * There are two ways to find it. While facts are few, it starts from the facts, so its cost does not depend on the
 * number of runs. But a finished run keeps its facts until somebody settles them, so they can pile up, and then it
 * starts from the runs.
 */
export function doubtEvidence(world: World, where: SQL): JsonSql<DoubtEvidence> {
  const everyFact = storedFacts(sql`true`);
  const areMany = sql`(select yes from are_many)`;
  return evidenceFrom(
    world,
    where,
    sql`
      with are_many as materialized (select exists (select from (${everyFact}) fact offset ${sql.raw(`${FEW_FACTS}`)}) as yes),
      present as materialized (
        select id, has_children from ${runs} where ${unfinished} and ${where}
        union all
        select id, has_children from ${holdMembers} member
          cross join lateral (select * from ${runs} where id = member.run_id offset 0) ${runs}
        where member.hold_id = any(array(select id from ${holds} where released_at is null))
          and not ${unfinished} and ${where})
      select * from (${everyFact}) fact where not ${areMany}
      union all
      select * from (${storedOfFamilies(sql`select * from present`)}) fact where ${areMany}`,
  );
}

/** For a search among all runs, however long ago they finished. It reads every fact on record. */
export function doubtEvidenceOfAnyRun(world: World, where: SQL): JsonSql<DoubtEvidence> {
  return evidenceFrom(world, where, storedFacts(sql`true`));
}

/**
 * Finds the runs that meet `where` and that a fact concerns: the fact's own run, or an ancestor of it. Each run's facts
 * are carried with it in an array. The planner cannot tell a few facts from many thousands, and might otherwise join
 * them back in a nested loop.
 */
function evidenceFrom(world: World, where: SQL, stored: SQL): JsonSql<DoubtEvidence> {
  return sql`(
    with fact as materialized (${factRows(stored)}),
    named as materialized (
      select candidate_id, array_agg(fact) as own_facts
      from fact, unnest("ancestorIds" || "runId") candidate_id group by 1),
    candidate as materialized (
      select ${runs.id}, ${runs.agent}, ${shownStatus(world)} as status, ${runs.holdIds} as "holdIds",
        ${epochMs(runs.finishedAt)} as "finishedAt",
        (select json_build_object('requestedAt', ${epochMs(pauses.requestedAt)}, 'releasedAt', ${epochMs(pauses.releasedAt)})
          from ${pauses} where ${pauses.id} = ${runs.pauseId}) as pause, own_facts
      from named cross join lateral (select * from ${runs} where id = named.candidate_id offset 0) ${runs}
      where ${where})
    select json_build_object(
      'candidates', ${jsonRows(sql`select id, agent, status, "holdIds", "finishedAt", pause from candidate order by id`)},
      'facts', (select coalesce(json_agg(distinct fact), '[]') from (select unnest(own_facts) as fact from candidate) carried)))`;
}

/** Runs that a hold has stopped or is stopping, and those that ended under one that still stands. */
export function underAnyHold(world: World): SQL {
  return sql`(${runs.status} = 'paused' or ${runs.holdIds} && ${uuidArray(world.holds.map(({ id }) => id))})`;
}
