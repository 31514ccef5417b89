/**
 * Reads and writes many rows of many tables in one statement, as JSON. A batch then costs the same few round
 * trips whatever its size, and both drivers give the same values.
 */
import { isDeepStrictEqual } from "node:util";
import { getTableColumns, getTableName, type InferSelectModel, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { type Executor, queryRows } from "./database";

/** SQL for one JSON value, which will parse as `Value`. */
export type JsonSql<Value> = SQL<Value>;

function isInstant(column: PgColumn): boolean {
  return column.getSQLType().startsWith("timestamp");
}

export function epochMs(timestamp: SQL | PgColumn): SQL<number> {
  return sql`(date_part('epoch', ${timestamp}) * 1000)::bigint`;
}

export const databaseNow: SQL<number> = epochMs(sql`clock_timestamp()`);

const MOST_TEXTS = 2000;
/** The long parts of statements, which are costly to build for each batch. */
const texts = new Map<string, string>();

function textFor(purpose: string, table: PgTable, fields: readonly string[], build: () => string): SQL {
  const key = `${purpose} ${getTableName(table)} ${fields}`;
  const text = texts.get(key) ?? build();
  if (texts.size < MOST_TEXTS) texts.set(key, text);
  return sql.raw(text);
}

export function selectFrom(table: PgTable, omitted: readonly string[] = []): SQL {
  return textFor("select", table, omitted, () => {
    const list = Object.entries(getTableColumns(table))
      .filter(([field]) => !omitted.includes(field))
      .map(([field, column]) => {
        const name = `"${getTableName(table)}"."${column.name}"`;
        return `${isInstant(column) ? `(date_part('epoch', ${name}) * 1000)::bigint` : name} as "${field}"`;
      });
    return `select ${list.join(", ")} from "${getTableName(table)}"`;
  });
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
  return jsonRows(sql`${selectFrom(table, omitted)} ${clauses}`);
}

export function noRows<Row>(): JsonSql<Row[]> {
  return sql`'[]'::json`;
}

/** All parts see the same snapshot, and the tables that `withClause` defines. */
export async function readTogether<Result extends object>(
  executor: Executor,
  parts: { [Name in keyof Result]: JsonSql<Result[Name]> },
  withClause?: SQL,
): Promise<Result> {
  const pairs = Object.entries<SQL>(parts).map(([name, part]) => sql`${sql.raw(`'${name}'`)}, ${part}`);
  const [row] = await queryRows<{ result: string }>(
    executor,
    sql`${withClause} select json_build_object(${sql.join(pairs, sql`, `)})::text as result`,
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

/** The ids must already be known to be UUIDs. The subquery has them parsed once, and not for each row. */
export function uuidArray(ids: Iterable<string>): SQL {
  return sql`(select ${`{${[...ids].join(",")}}`}::text::uuid[])::uuid[]`;
}

type Fields = Record<string, unknown>;

function isSame(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || one === null) return false;
  // Far quicker for the short lists of ids that most rows have.
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((each, index) => isSame(each, other[index]));
  return isDeepStrictEqual(one, other);
}

function columnsOf(table: PgTable, fields: string[]): [field: string, column: PgColumn][] {
  return Object.entries(getTableColumns(table)).filter(([field]) => fields.includes(field));
}

function givenValue([field, column]: [string, PgColumn]): string {
  if (isInstant(column)) return `'epoch'::timestamptz + given."${field}" * interval '1 ms'`;
  return column.getSQLType() === "bytea" ? `decode(given."${field}", 'base64')` : `given."${field}"`;
}

/** Sets apart the values that every row has. Most are alike in a large batch, and JSON is most of a write's cost. */
function factorOut(fields: string[], rows: Fields[]): { shared: Fields; own: Fields[] } {
  const [first = {}] = rows;
  const shared: Fields = {};
  const varying = fields.filter((field) => {
    const value = first[field];
    if (!rows.every((row) => isSame(row[field], value))) return true;
    shared[field] = value;
    return false;
  });
  const own = rows.map((row) => {
    const values: Fields = {};
    for (const field of varying) values[field] = row[field];
    return values;
  });
  return { shared, own };
}

/** The rows as a table named `given`. */
function givenRows(table: PgTable, fields: string[], rows: object[]): SQL {
  const shape = textFor("given", table, fields, () => {
    const typeOf = (column: PgColumn): string =>
      isInstant(column) ? "bigint" : column.getSQLType().replace("bytea", "text");
    return columnsOf(table, fields)
      .map(([field, column]) => `"${field}" ${typeOf(column)}`)
      .join(", ");
  });
  const { shared, own } = factorOut(fields, rows as Fields[]);
  const defaults = sql`(select shared from json_to_record(${jsonParameter(shared)}) as shared(${shape}))`;
  return sql`json_populate_recordset(${defaults}, ${jsonParameter(own)}) as given(${shape})`;
}

/** Bytes are given as base64. */
type Writable<Row> = { [Field in keyof Row]: Row[Field] extends Uint8Array ? string : Row[Field] };

export type OnConflict = "fail" | "skip" | { replaceBy: PgColumn[] };

export function insertInto<Table extends PgTable>(
  table: Table,
  rows: Writable<Table["$inferInsert"]>[],
  onConflict: OnConflict = "fail",
): SQL | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const fields = Object.keys(first).sort();
  const insert = textFor("insert", table, fields, () => {
    const columns = columnsOf(table, fields);
    const names = columns.map(([, { name }]) => `"${name}"`).join(", ");
    return `insert into "${getTableName(table)}" (${names}) select ${columns.map(givenValue).join(", ")}`;
  });
  return sql`${insert} from ${givenRows(table, fields, rows)} ${conflictClause(table, fields, onConflict)}`;
}

function conflictClause(table: PgTable, fields: string[], onConflict: OnConflict): SQL {
  if (typeof onConflict === "string") return sql.raw(onConflict === "skip" ? "on conflict do nothing" : "");
  const target = onConflict.replaceBy.map(({ name }) => `"${name}"`).join(", ");
  return textFor(`replace by ${target}`, table, fields, () => {
    const assignments = columnsOf(table, fields).map(([, { name }]) => `"${name}" = excluded."${name}"`);
    return `on conflict (${target}) do update set ${assignments.join(", ")}`;
  });
}

/** The rows must be locked. Writes only the fields that differ in some row, because reading a field's JSON is most of the cost. */
export function updateChanged<Table extends PgTable, Row extends InferSelectModel<Table> & { id: string }>(
  table: Table,
  changes: { before: Row; after: Row }[],
): SQL | undefined {
  const changed = new Set<keyof Row & string>();
  const rows = changes.filter(({ before, after }) => {
    let differs = false;
    for (const field in after) {
      if (isSame(before[field], after[field])) continue;
      changed.add(field);
      differs = true;
    }
    return differs;
  });
  if (rows.length === 0) return undefined;
  const fields = [...changed].sort();
  const given = rows.map(({ after }) => after);
  const update = textFor("update", table, fields, () => {
    const assignments = columnsOf(table, fields).map((entry) => `"${entry[1].name}" = ${givenValue(entry)}`);
    return `update "${getTableName(table)}" as stored set ${assignments.join(", ")}`;
  });
  // By its place on disk, so that the only possible plan finds each row through the primary key.
  const places = sql`lateral (select ctid as place from ${table} where id = given.id offset 0) found`;
  return sql`${update} from ${givenRows(table, ["id", ...fields], given)}, ${places} where stored.ctid = found.place`;
}

/** No two of the writes may touch the same row. */
export async function writeTogether(executor: Executor, writes: (SQL | undefined)[]): Promise<void> {
  const steps = writes
    .filter((write) => write !== undefined)
    .map((write, index) => sql`${sql.raw(`write${index}`)} as (${write})`);
  if (steps.length > 0) await executor.execute(sql`with ${sql.join(steps, sql`, `)} select`);
}
