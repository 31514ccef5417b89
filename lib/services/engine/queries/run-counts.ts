import { type SQL, sql } from "drizzle-orm";
import { type JsonSql, jsonRows } from "@/db/bulk";
import { runs } from "@/db/schema";
import type { StatusCounts } from "@/lib/contract/engine/runs";
import type { World } from "@/lib/domain/engine/model/records";
import type { RunStatus } from "@/sdk/src/protocol";
import { isAttached, shownStatus, unfinished } from "./filters";
import { isRepeating } from "./run-search";

export interface StatusCount {
  status: RunStatus;
  count: number;
}

/** `attached` is how many of the `count` are attached runs, and `repeating` how many are repeating themselves. */
export type AgentCount = StatusCount & { agent: string; attached: number; repeating: number };

export function unfinishedCounts(world: World, where: SQL = sql`true`): JsonSql<AgentCount[]> {
  return jsonRows(sql`
    select ${runs.agent}, ${shownStatus(world)} as status, count(*), count(*) filter (where ${isAttached}) as attached,
      count(*) filter (where ${isRepeating(world)}) as repeating
    from ${runs} where ${unfinished} and ${where} group by 1, 2`);
}

export function toCounts(statusCounts: StatusCount[]): StatusCounts {
  const counts: StatusCounts = {};
  for (const { status, count } of statusCounts) counts[status] = (counts[status] ?? 0) + count;
  return counts;
}

export function toAttachedCounts(counts: AgentCount[]): StatusCounts {
  return toCounts(counts.flatMap(({ status, attached }) => (attached > 0 ? { status, count: attached } : [])));
}

export function toRepeatingRuns(counts: AgentCount[]): number {
  return counts.reduce((sum, { status, repeating }) => sum + (status === "running" ? repeating : 0), 0);
}

export function countOfRuns(where: SQL): JsonSql<number> {
  return sql`(select count(*) from ${runs} where ${where})`;
}
