/**
 * Estimates how much each agent's runs take up. Adding up every row would read the whole database, so this reads
 * evenly spaced pages of each table, a few in each statement, and scales up what it finds. A small table is read whole.
 */
import { setTimeout } from "node:timers/promises";
import { getTableName, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { jsonParameter, jsonRows, readJson } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { checkpoints, events, messages, operations, pauses, payloads, runs, streamParts } from "@/db/schema";

const PAGES_PER_TABLE = 1000;
const PAGES_PER_STATEMENT = 50;

/** Measuring a payload's whole row would load its content, so the other columns get this allowance. */
const PAYLOAD_OVERHEAD_BYTES = 120;

const ownAgent = sql`stored.agent`;
const agentOfRun = sql`(select agent from ${runs} where id = stored.run_id)`;
const wholeRow = sql`pg_column_size(stored.*)`;

interface Measured {
  table: PgTable;
  agent: SQL;
  bytes: SQL;
}

const measuredTables: Measured[] = [
  { table: payloads, agent: agentOfRun, bytes: sql`pg_column_size(content) + ${PAYLOAD_OVERHEAD_BYTES}::int` },
  {
    table: streamParts,
    agent: agentOfRun,
    bytes: sql`coalesce(pg_column_size(content), 0) + ${PAYLOAD_OVERHEAD_BYTES}::int`,
  },
  ...[events, messages].map((table) => ({ table, agent: agentOfRun, bytes: wholeRow })),
  ...[operations, checkpoints, pauses, runs].map((table) => ({ table, agent: ownAgent, bytes: wholeRow })),
];

function bytesOnPages({ table, agent, bytes }: Measured, pages: number[]) {
  const startOf = (page: SQL) => sql`format('(%s,0)', ${page})::tid`;
  return jsonRows<{ agent: string | null; bytes: number }>(sql`
    select agent, sum(bytes) as bytes from json_array_elements_text(${jsonParameter(pages)}) page, lateral (
      select ${agent} as agent, ${bytes} as bytes from ${table} stored
      where ctid >= ${startOf(sql`page`)} and ctid < ${startOf(sql`page::bigint + 1`)} offset 0) sampled
    group by agent`);
}

export async function estimateBytesByAgent(executor: Executor): Promise<{ agent: string; bytes: number }[]> {
  const totals = new Map<string, number>();
  for (const measured of measuredTables) {
    const pageCount = await readJson(
      executor,
      sql<number>`pg_relation_size(${getTableName(measured.table)}::text::regclass) / current_setting('block_size')::int`,
    );
    const length = Math.min(pageCount, PAGES_PER_TABLE);
    const scale = pageCount / length;
    const pages = Array.from({ length }, (_, index) => Math.floor((index + 0.5) * scale));
    for (let start = 0; start < length; start += PAGES_PER_STATEMENT) {
      const found = await readJson(executor, bytesOnPages(measured, pages.slice(start, start + PAGES_PER_STATEMENT)));
      for (const { agent, bytes } of found) if (agent) totals.set(agent, (totals.get(agent) ?? 0) + bytes * scale);
      // The embedded database runs in this process, which would otherwise answer no request until the last statement.
      await setTimeout();
    }
  }
  return [...totals].map(([agent, bytes]) => ({ agent, bytes: Math.round(bytes) }));
}
