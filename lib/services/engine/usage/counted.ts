/** Which recorded events the sums and the backfill count: the same that trying a rule does. */
import { type SQL, sql } from "drizzle-orm";
import type { Executor } from "@/db/database";
import { events, operations } from "@/db/schema";
import { endOf, usageOf } from "@/lib/domain/engine/rules/trial";
import type { Counted } from "@/lib/domain/engine/usage/tally";
import { isAdmission, isEnd, readOperations } from "@/lib/services/engine/rules/recorded";

/**
 * Version 0.1.0 did not mark an effect's later admissions with `again`. So an earlier one is looked for, unless the effect
 * was admitted as soon as it was asked for and only then.
 */
export const isCountedInAnyVersion = sql`case
  when not ${isAdmission} then ${isEnd}
  when (select attempts > 1 or started_at is distinct from created_at from ${operations}
    where id = (${events}.data ->> 'operationId')::uuid) then (
    select earlier.id from ${events} earlier
    where earlier.run_id = ${events}.run_id and earlier.id < ${events}.id and earlier.type = 'operation.started'
      and earlier.data ->> 'operationId' = ${events}.data ->> 'operationId'
    order by earlier.id desc limit 1) is null
  else true end`;

/** Oldest first. `where` must include `isCounted` or `isCountedInAnyVersion`. */
export async function readCounted(executor: Executor, where: SQL): Promise<Counted[]> {
  return (await readOperations(executor, where)).map((operation) => {
    const [runId, at, , name] = operation;
    return { runId, at, name, end: endOf(operation), usage: usageOf(operation) };
  });
}
