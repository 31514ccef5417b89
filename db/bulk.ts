/**
 * Reads and writes many rows of many tables in one statement, as JSON. A batch then costs the same few round
 * trips whatever its size, and both drivers give the same values.
 */
import { getTableColumns, getTableName, type InferSelectModel, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { type Executor, queryRows } from "./database";

/** SQL for one JSON value, which will parse as `Value`. */
export type JsonSql<Value> = SQL<Value>;

function isInstant(column: PgColumn): boolean {
  return column.getSQLType().startsWith("timestamp");
}

export function epochMs(timestamp: SQL | PgColumn): SQL<number> {
  return sql`(extract(epoch from ${timestamp}) * 1000)::bigint`;
}

export const databaseNow: SQL<number> = epochMs(sql`clock_timestamp()`);

function selectListOf(table: PgTable, omitted: readonly string[]): string {
  return Object.entries(getTableColumns(table))
    .filter(([field]) => !omitted.includes(field))
    .map(([field, column]) => {
      const name = `"${getTableName(table)}"."${column.name}"`;
      return `${isInstant(column) ? `(extract(epoch from ${name}) * 1000)::bigint` : name} as "${field}"`;
    })
    .join(", ");
}

export function jsonRows<Row>(query: SQL): JsonSql<Row[]> {
  return sql`(select coalesce(json_agg(found), '[]') from (${query}) found)`;
}

/** `clauses` is what follows `from`: where, order, limit, locking. */
export function rowsOf<Table extends PgTable, Omitted extends keyof InferSelectModel<Table> & string = never>(
  table: Table,
  clauses: SQL = sql``,
  omitted: readonly Omitted[] = [],
): JsonSql<Omit<InferSelectModel<Table>, Omitted>[]> {
  return jsonRows(sql`select ${sql.raw(selectListOf(table, omitted))} from ${table} ${clauses}`);
}

export function noRows<Row>(): JsonSql<Row[]> {
  return sql`'[]'::json`;
}

/** All parts see the same snapshot. */
export async function readTogether<Result extends object>(
  executor: Executor,
  parts: { [Name in keyof Result]: JsonSql<Result[Name]> },
): Promise<Result> {
  const pairs = Object.entries<SQL>(parts).map(([name, part]) => sql`${sql.raw(`'${name}'`)}, ${part}`);
  const [row] = await queryRows<{ result: string }>(
    executor,
    sql`select json_build_object(${sql.join(pairs, sql`, `)})::text as result`,
  );
  return JSON.parse(row?.result ?? "{}") as Result;
}

export async function readJson<Value>(executor: Executor, value: JsonSql<Value>): Promise<Value> {
  return (await readTogether<{ value: Value }>(executor, { value })).value;
}

/** PostgreSQL's text cannot hold NUL or half a surrogate pair, and one in an agent's error message must not fail a batch. */
function storable(json: string): string {
  if (!json.includes("\\u")) return json;
  return json.replace(/\\\\|\\u0000|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

export function jsonParameter(value: unknown): SQL {
  return sql`${storable(JSON.stringify(value))}::text::json`;
}

/** The ids must already be known to be UUIDs. */
export function uuidArray(ids: Iterable<string>): SQL {
  return sql`${`{${[...ids].join(",")}}`}::text::uuid[]`;
}

function recordsetOf(table: PgTable, rows: object[]): { columns: PgColumn[]; select: SQL } {
  const fields = Object.entries(getTableColumns(table)).filter(([field]) => field in (rows[0] ?? {}));
  const conversions = fields.map(([field, column]): [string, string] => {
    if (isInstant(column)) return ["bigint", `'epoch'::timestamptz + "${field}" * interval '1 ms'`];
    if (column.getSQLType() === "bytea") return ["text", `decode("${field}", 'base64')`];
    return [column.getSQLType(), `"${field}"`];
  });
  const values = conversions.map(([, value], index) => `${value} as "${fields[index]?.[1].name}"`).join(", ");
  const shape = fields.map(([field], index) => `"${field}" ${conversions[index]?.[0]}`).join(", ");
  return {
    columns: fields.map(([, column]) => column),
    select: sql`select ${sql.raw(values)} from json_to_recordset(${jsonParameter(rows)}) as given(${sql.raw(shape)})`,
  };
}

/** Bytes are given as base64. */
type Writable<Row> = { [Field in keyof Row]: Row[Field] extends Uint8Array ? string : Row[Field] };

export type OnConflict = "fail" | "skip" | { replaceBy: PgColumn[] };

export function insertInto<Table extends PgTable>(
  table: Table,
  rows: Writable<Table["$inferInsert"]>[],
  onConflict: OnConflict = "fail",
): SQL | undefined {
  if (rows.length === 0) return undefined;
  const { columns, select } = recordsetOf(table, rows);
  const names = (list: PgColumn[]): string => list.map(({ name }) => `"${name}"`).join(", ");
  const assignments = columns.map(({ name }) => `"${name}" = excluded."${name}"`).join(", ");
  const conflict =
    typeof onConflict === "object"
      ? `on conflict (${names(onConflict.replaceBy)}) do update set ${assignments}`
      : onConflict === "skip"
        ? "on conflict do nothing"
        : "";
  return sql`insert into ${table} (${sql.raw(names(columns))}) ${select} ${sql.raw(conflict)}`;
}

/** No two of the writes may touch the same row. `then` is a last select, for its side effect. */
export async function writeTogether(
  executor: Executor,
  writes: (SQL | undefined)[],
  then: SQL = sql`select`,
): Promise<void> {
  const steps = writes
    .filter((write) => write !== undefined)
    .map((write, index) => sql`${sql.raw(`write${index}`)} as (${write})`);
  if (steps.length > 0) await executor.execute(sql`with ${sql.join(steps, sql`, `)} ${then}`);
}
