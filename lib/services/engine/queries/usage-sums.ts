/** SQL for the tables that hold sums of usage. */
import { type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { MINUTE_MS } from "@/lib/domain/engine/usage/tally";

const columns = {
  inputTokens: "input_tokens",
  outputTokens: "output_tokens",
  costUsd: "cost_usd",
  calls: "calls",
  effects: "effects",
  errors: "errors",
  unpriced: "unpriced",
};
const addedColumns = [...Object.values(columns), "weight"];

/** An aggregate, which gives a `Usage`. */
export const summedUsage: SQL = sql.raw(
  `json_build_object(${Object.entries(columns).map(([field, column]) =>
    field === "costUsd" ? `'${field}', round(sum(${column})::numeric, 9)` : `'${field}', coalesce(sum(${column}), 0)`,
  )})`,
);

export const sumColumns: SQL = sql.raw(addedColumns.join(", "));
export const sumsOfColumns: SQL = sql.raw(addedColumns.map((column) => `sum(${column})`).join(", "));

/** The assignments of an `on conflict do update` that adds to the stored sums. A cost is null only if both are. */
export function addingSums(table: PgTable): SQL {
  const assignments = addedColumns.map((name) => {
    const column = sql.raw(name);
    return sql`${column} = coalesce(${table}.${column} + excluded.${column}, ${table}.${column}, excluded.${column})`;
  });
  return sql.join(assignments, sql`, `);
}

/** Whether a row's `minute` is among the latest `minutes`. */
export function isWithin(minutes: number): SQL {
  return sql.raw(`minute > now() - interval '${minutes * MINUTE_MS} ms'`);
}
