import { type SQL, sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runs } from "@/db/schema";
import type { RunKind } from "@/lib/domain/engine/model/versions";

/** Runs that the same workers can load. `avoids` is the worker that these runs would rather not go to. */
export type Queue = RunKind & { count: number; avoids?: string | null };

/**
 * The worker that a ready run should not be given to. It is only a preference: after two seconds with no other taker,
 * that worker may have the run.
 */
export const avoidedWorker: SQL = sql`(case when ${runs.readyAt} > now() - interval '2 seconds' then ${runs.avoidWorkerId} end)`;

/** Counts runs by _kind_. Runs are of one kind if they agree in everything that decides which workers can load them. */
export function countKinds(executor: Executor, where: SQL): Promise<Queue[]> {
  const kinds = sql`select agent, version, least(journal_effects, 1) as "journalEffects", ${avoidedWorker} as avoids, count(*) from ${runs} where ${where} group by 1, 2, 3, 4`;
  return readJson(executor, jsonRows<Queue>(kinds));
}

export function ofKind({ agent, version, journalEffects }: RunKind): SQL {
  return sql`(${runs.agent} = ${agent} and ${runs.version} is not distinct from ${version} and (${runs.journalEffects} > 0) = ${journalEffects > 0})`;
}
