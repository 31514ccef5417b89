/**
 * Reads or writes many rows of many tables in one statement.
 *
 * Drizzle sends one statement for each table, with a parameter for each value. A worker's batch or a hold can change
 * hundreds of runs and rows in a dozen tables, and it holds locks that a Pause may be waiting for, so those round trips
 * and parameters cost too much. Here the rows travel as JSON. A transaction then takes the same few round trips
 * whatever its size, and its statements' text does not depend on the number of rows, so they can be prepared.
 *
 * - To read, describe each part with `rowsOf` or `jsonRows`, and pass the parts to `readTogether`.
 * - To write, describe each write with `insertInto` or `updateChanged`, and pass the writes to `writeTogether`.
 *
 * Names and types still come from Drizzle's schema. Timestamps are milliseconds since 1970 in both directions, and both
 * drivers give the same values. For a plain query of one table, use Drizzle itself.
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

/** The reverse of `epochMs`. */
export function timestampOf(ms: number): SQL {
  return sql`('epoch'::timestamptz + ${String(ms)}::text::bigint * interval '1 ms')`;
}

export const databaseNow: SQL<number> = epochMs(sql`clock_timestamp()`);

const MOST_CACHED_TEXTS = 2000;
/** The long parts of statements, such as lists of columns, which would be costly to build again for each batch. */
const cachedTexts = new Map<string, string>();

function cachedSql(purpose: string, table: PgTable, fields: readonly string[], build: () => string): SQL {
  const key = `${purpose} ${getTableName(table)} ${fields}`;
  const text = cachedTexts.get(key) ?? build();
  if (cachedTexts.size < MOST_CACHED_TEXTS) cachedTexts.set(key, text);
  return sql.raw(text);
}

/** SQL for each column of a row that goes by `alias`, in the schema's order and in the form in which it is read. */
export function readableValues(table: PgTable, alias = getTableName(table)): string[] {
  return Object.values(getTableColumns(table)).map((column) => {
    const name = `"${alias}"."${column.name}"`;
    return isInstant(column) ? `(date_part('epoch', ${name}) * 1000)::bigint` : name;
  });
}

export function selectFrom(table: PgTable, omitted: readonly string[] = []): SQL {
  return cachedSql("select", table, omitted, () => {
    const values = readableValues(table);
    const list = Object.keys(getTableColumns(table)).flatMap((field, at) =>
      omitted.includes(field) ? [] : `${values[at]} as "${field}"`,
    );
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

/**
 * Reads all the parts in one statement, so they see the same snapshot. They may use the tables that `withClause`
 * defines.
 */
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

/**
 * Replaces NUL and half a surrogate pair with U+FFFD. PostgreSQL's text can hold neither, and one of them in an agent's
 * error message must not fail a whole batch.
 */
function storable(json: string): string {
  if (!json.includes("\\u")) return json;
  return json.replace(/\\\\|\\u0000|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

export function jsonParameter(value: unknown): SQL {
  return sql`${storable(JSON.stringify(value))}::text::json`;
}

/**
 * The ids must already be known to be UUIDs. The subquery makes PostgreSQL parse the array once, and not for each row.
 */
export function uuidArray(ids: Iterable<string>): SQL {
  return sql`(select ${`{${[...ids].join(",")}}`}::text::uuid[])::uuid[]`;
}

type Fields = Record<string, unknown>;

function isSame(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || one === null) return false;
  // This is far quicker than `isDeepStrictEqual` for the short lists of ids that most rows have.
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((each, index) => isSame(each, other[index]));
  return isDeepStrictEqual(one, other);
}

function columnsOf(table: PgTable, fields: string[]): [field: string, column: PgColumn][] {
  return Object.entries(getTableColumns(table)).filter(([field]) => fields.includes(field));
}

/** SQL that turns a field of the table `given` from its form in JSON into the column's own type. */
function givenValue([field, column]: [string, PgColumn]): string {
  if (isInstant(column)) return `'epoch'::timestamptz + given."${field}" * interval '1 ms'`;
  return column.getSQLType() === "bytea" ? `decode(given."${field}", 'base64')` : `given."${field}"`;
}

/**
 * Separates the values that all the rows have in common from those that differ, so that the former are sent only once.
 * In a large batch most values are alike, and parsing JSON is most of a write's cost.
 */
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

/**
 * SQL that presents the rows as a table named `given`. The shared values fill in whatever a row's own JSON leaves out.
 */
function givenRows(table: PgTable, fields: string[], rows: object[]): SQL {
  const shape = cachedSql("given", table, fields, () => {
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

/**
 * Every row must have the same fields as the first. Gives undefined if there are no rows, which `writeTogether` skips.
 */
export function insertInto<Table extends PgTable>(
  table: Table,
  rows: Writable<Table["$inferInsert"]>[],
  onConflict: OnConflict = "fail",
): SQL | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const fields = Object.keys(first).sort();
  const insert = cachedSql("insert", table, fields, () => {
    const columns = columnsOf(table, fields);
    const names = columns.map(([, { name }]) => `"${name}"`).join(", ");
    return `insert into "${getTableName(table)}" (${names}) select ${columns.map(givenValue).join(", ")}`;
  });
  return sql`${insert} from ${givenRows(table, fields, rows)} ${conflictClause(table, fields, onConflict)}`;
}

function conflictClause(table: PgTable, fields: string[], onConflict: OnConflict): SQL {
  if (typeof onConflict === "string") return sql.raw(onConflict === "skip" ? "on conflict do nothing" : "");
  const target = onConflict.replaceBy.map(({ name }) => `"${name}"`).join(", ");
  return cachedSql(`replace by ${target}`, table, fields, () => {
    const assignments = columnsOf(table, fields).map(([, { name }]) => `"${name}" = excluded."${name}"`);
    return `on conflict (${target}) do update set ${assignments.join(", ")}`;
  });
}

/**
 * Updates the rows that have changed, which the caller must have locked. It sends only the fields that have changed in
 * at least one row, because parsing JSON is most of the cost.
 */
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
  const update = cachedSql("update", table, fields, () => {
    const assignments = columnsOf(table, fields).map((entry) => `"${entry[1].name}" = ${givenValue(entry)}`);
    return `update "${getTableName(table)}" as stored set ${assignments.join(", ")}`;
  });
  // Each row is looked up by its primary key, and then updated by its place on disk (`ctid`). A plain join would leave
  // the planner free to scan the whole table. `offset 0` stops it from turning the subquery into such a join.
  const places = sql`lateral (select ctid as place from ${table} where id = given.id offset 0) found`;
  return sql`${update} from ${givenRows(table, ["id", ...fields], given)}, ${places} where stored.ctid = found.place`;
}

/** Runs the writes as one statement. No two may touch the same row, since PostgreSQL would apply only one of them. */
export async function writeTogether(executor: Executor, writes: (SQL | undefined)[]): Promise<void> {
  const steps = writes
    .filter((write) => write !== undefined)
    .map((write, index) => sql`${sql.raw(`write${index}`)} as (${write})`);
  if (steps.length > 0) await executor.execute(sql`with ${sql.join(steps, sql`, `)} select`);
}
