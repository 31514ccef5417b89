import { type SQL, sql } from "drizzle-orm";
import { jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { runs } from "@/db/schema";
import type { RunKind } from "@/lib/domain/versions";

/** Groups runs by all that decides which workers can load them. */
export function countKinds(executor: Executor, where: SQL): Promise<(RunKind & { count: number })[]> {
  const kinds = sql`select agent, version, least(journal_effects, 1) as "journalEffects", count(*) from ${runs} where ${where} group by 1, 2, 3`;
  return readJson(executor, jsonRows<RunKind & { count: number }>(kinds));
}

export function ofKind({ agent, version, journalEffects }: RunKind): SQL {
  return sql`(${runs.agent} = ${agent} and ${runs.version} is not distinct from ${version} and (${runs.journalEffects} > 0) = ${journalEffects > 0})`;
}
