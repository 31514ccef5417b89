/**
 * Reads rows as JSON arrays, without their fields' names. For wide rows that takes PostgreSQL and this process about half
 * as long as `rowsOf` does, so it is for the reads that every transaction on runs makes.
 */
import { getTableColumns, type InferSelectModel, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";
import { type JsonSql, readableValues } from "./bulk";

export type Packed = unknown[][];

export interface Packer<Row> {
  /** `source` is a query that gives the table's own columns, such as `select * from …`. */
  read(source: SQL): JsonSql<Packed>;
  unpack(rows: Packed): Row[];
}

export function packerOf<Table extends PgTable>(table: Table): Packer<InferSelectModel<Table>> {
  const fields = Object.keys(getTableColumns(table));
  const values = readableValues(table, "found");
  const select = sql.raw(`select coalesce(json_agg(json_build_array(${values.join(", ")})), '[]')`);
  // Copying an object that already has every field is far quicker than adding the fields one by one.
  const blank: Record<string, unknown> = JSON.parse(
    JSON.stringify(Object.fromEntries(fields.map((field) => [field, null]))),
  );
  return {
    read: (source) => sql`(${select} from (${source}) found)`,
    unpack: (rows) =>
      rows.map((packed) => {
        const row = { ...blank };
        for (let at = 0; at < fields.length; at++) row[fields[at] as string] = packed[at];
        return row as InferSelectModel<Table>;
      }),
  };
}
