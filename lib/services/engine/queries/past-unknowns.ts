/** Queries for the effects that have ever been unknown. They read the events, so they find those settled since too. */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, isNotable, operations, runs } from "@/db/schema";
import { type FactsByRun, factsByRun, type SettledFact } from "@/lib/domain/engine/model/doubt";
import { familiesOf, unknownEffect } from "./doubt";

/** The common table expression `lost`: each time that an effect became unknown, in the runs of `family`. */
export const lostEffects: SQL = sql`
  lost as materialized (
    select id, run_id, at, data, (data ->> 'operationId')::uuid as operation_id from ${events}
    where ${isNotable} and type = 'effect.unknown' and data ->> 'kind' = 'effect' and run_id in (select id from family)
  )`;

const isStillUnknown = sql`(${unknownEffect} and ${operations.startedAt} <= lost.at) is true`;

/**
 * A query on `lost`. An effect stops being unknown when somebody settles it, or when the gate admits it again under the
 * same key.
 */
export const pastUnknownEffects: SQL = sql`
  select 'unknown_effect' as kind, operation_id as id, lost.run_id, coalesce(data ->> 'label', data ->> 'key') as subject,
    at as began_at, case when not ${isStillUnknown} then coalesce(known_at, greatest(at, ended_at)) end as over_at,
    at, operation_id, null::bigint as ms, null as cause, data ->> 'cause' as detail, settlement
  from lost left join ${operations} on ${operations.id} = operation_id
    left join lateral (
      select later.at as known_at, case later.type when 'effect.resolved' then jsonb_build_object(
        'happened', later.data -> 'happened', 'by', later.data -> 'by', 'name', later.actor -> 'name') end as settlement
      from ${events} later
      where not ${isStillUnknown} and later.run_id = lost.run_id and later.id > lost.id
        and later.type in ('effect.resolved', 'operation.started') and later.data ->> 'operationId' = operation_id::text
      order by later.id limit 1
    ) known on true`;

/** The effects of a run and its descendants that were unknown, and have been settled. */
export async function readSettledFacts(executor: Executor, runId: string): Promise<FactsByRun<SettledFact>> {
  const rows = jsonRows<SettledFact>(sql`
    with family as materialized (${familiesOf(sql`select id, has_children from ${runs} where id = ${runId}`)}), ${lostEffects}
    select kind, found.id, run_id as "runId", source.agent, source.ancestor_ids as "ancestorIds", subject,
      ${epochMs(sql`began_at`)} as "from", ${epochMs(sql`over_at`)} as "to", settlement
    from (${pastUnknownEffects}) found
      cross join lateral (select agent, ancestor_ids from ${runs} where id = found.run_id offset 0) source
    where settlement is not null`);
  return factsByRun(await readJson(executor, rows));
}
