/** Reads past operations from the events, in the form in which a `Trial` plays them. */
import { type SQL, sql } from "drizzle-orm";
import { epochMs, jsonRows, readJson, timestampOf, uuidArray } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { events, runs } from "@/db/schema";
import type { RecordedOperation, TrialRun } from "@/lib/domain/engine/rules/trial";

export const isAdmission = sql`(type = 'operation.started' and data ->> 'kind' = 'effect' and not data ? 'again')`;
/** The verdict that brings an effect's late usage is read as an end too. */
export const isEnd = sql`(type = 'operation.ended' and data ->> 'kind' in ('call', 'effect')
  and data ->> 'status' <> 'dropped' and not data ? 'duplicate' or type = 'effect.resolved' and data ? 'usage')`;
export const isCounted = sql`(${isAdmission} or ${isEnd})`;
export const operationName = sql`coalesce(data ->> 'label', data ->> 'key')`;

export function withEventIds(ids: number[]): SQL {
  return sql`id = any(${`{${ids}}`}::text::bigint[])`;
}

/** Oldest first. `where` must select only admissions and ends. */
export function recordedOperations(where: SQL): SQL<RecordedOperation[]> {
  const row = sql`json_build_array(run_id, ${epochMs(sql`at`)}, data -> 'kind', ${operationName},
    case type when 'effect.resolved' then 'late' else data ->> 'status' end, data -> 'usage', data -> 'model', data -> 'loop')`;
  return sql`(select coalesce(json_agg(${row}), '[]') from (select * from ${events} where ${where} order by id) slice)`;
}

export function readOperations(executor: Executor, where: SQL): Promise<RecordedOperation[]> {
  return readJson(executor, recordedOperations(where));
}

/** These runs and their ancestors. */
export async function readTrialRuns(executor: Executor, runIds: Set<string>): Promise<TrialRun[]> {
  if (runIds.size === 0) return [];
  const found = jsonRows<TrialRun>(sql`
    select id, agent, labels, ancestor_ids as "ancestorIds", ancestor_agents as "ancestorAgents", has_children as "hasChildren"
    from ${runs} where id = any(array(select unnest(ancestor_ids || id) from ${runs} where id = any(${uuidArray(runIds)})))`);
  return readJson(executor, found);
}

/** Events have no index on their time, but their ids rise with it, so this halves the range of ids. */
export async function lastIdBefore(executor: Executor, since: number, lastId: number): Promise<number> {
  let [before, after] = [0, lastId + 1];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    const isEarlier = sql<
      boolean | null
    >`(select at < ${timestampOf(since)} from ${events} where id >= ${middle} order by id limit 1)`;
    if (await readJson(executor, isEarlier)) before = middle;
    else after = middle;
  }
  return before;
}
