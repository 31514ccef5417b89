import { expect, test } from "vitest";
import { breaksOlder, readMigrations } from "./migrate";

const table = String.raw`(?:"public"\.)?"(\w+)"`;
const created = new RegExp(`^CREATE TABLE (?:IF NOT EXISTS )?${table}`, "i");
const altered = new RegExp(`^(?:ALTER TABLE|CREATE UNIQUE INDEX \\S+ ON|INSERT INTO) ${table}`, "i");

/** Indexes whose successors begin with the same columns and have the same condition, and so serve older servers too. */
const replacedIndexes = ["operations_open"];

/** An older server's inserts leave it out, so it must take any row without a value. */
function addsOptionalColumn(statement: string) {
  const column = /^ALTER TABLE \S+ ADD COLUMN "\w+" (.*)/is.exec(statement)?.[1];
  if (!column || /\b(UNIQUE|PRIMARY KEY|CHECK|REFERENCES|DROP|ALTER|RENAME|ADD)\b/i.test(column)) return false;
  return !/NOT NULL/i.test(column) || /DEFAULT/i.test(column);
}

/** The statements that could break a server of the version before. Whatever is not known to be safe counts. */
function unsafeIn(chunks: string[]) {
  const statements = chunks
    .flatMap((chunk) => chunk.replace(/'[^']*'|--.*/g, (found) => (found[0] === "'" ? "''" : "")).split(";"))
    .map((statement) => statement.trim())
    .filter(Boolean);
  const newTables = statements.flatMap((statement) => created.exec(statement)?.[1] ?? []);
  return statements.filter(
    (statement) =>
      !/^CREATE (TABLE|INDEX|TYPE|SEQUENCE) /i.test(statement) &&
      !/^ALTER TABLE \S+ SET \(fillfactor = \d+\)$/i.test(statement) &&
      !replacedIndexes.includes(/^DROP INDEX "(\w+)"$/i.exec(statement)?.[1]) &&
      !newTables.includes(altered.exec(statement)?.[1]) &&
      !addsOptionalColumn(statement),
  );
}

test("every migration only adds, or is marked as breaking older servers", () => {
  const unmarked = readMigrations().filter(({ sql }) => !breaksOlder(sql));
  expect(unmarked.flatMap(({ sql }) => unsafeIn(sql))).toEqual([]);
});

test.each([
  `ALTER TABLE "runs" ADD COLUMN "note" text;`,
  `ALTER TABLE "runs" ADD COLUMN "note" text DEFAULT 'a; drop' NOT NULL;`,
  `CREATE INDEX "by_note" ON "runs" USING btree ("note");`,
  `CREATE TABLE "tags" ("id" text); CREATE UNIQUE INDEX "one" ON "tags" USING btree ("id");`,
])("%s only adds", (statement) => expect(unsafeIn([statement])).toEqual([]));

test.each([
  `DROP TABLE "runs";`,
  `DROP INDEX "runs_ready";`,
  `ALTER TABLE "runs" DROP COLUMN "step";`,
  `ALTER TABLE "runs" RENAME COLUMN "step" TO "steps";`,
  `ALTER TABLE "runs" ALTER COLUMN "step" SET DATA TYPE bigint;`,
  `ALTER TABLE "runs" ADD COLUMN "note" text NOT NULL;`,
  `ALTER TABLE "runs" ADD COLUMN "note" text, DROP COLUMN "step";`,
  `ALTER TABLE "runs" ADD CONSTRAINT "few" CHECK (step < 9);`,
  `CREATE UNIQUE INDEX "one" ON "runs" USING btree ("agent");`,
  `CREATE TABLE "tags" ("id" text); DELETE FROM "runs";`,
])("%s does more than add", (statement) => expect(unsafeIn([statement])).toHaveLength(1));

test("the mark needs a reason", () => {
  expect(breaksOlder(["-- breaks-older-servers: they read step\nDROP TABLE a"])).toBe(true);
  expect(breaksOlder(["-- breaks-older-servers:\nDROP TABLE a"])).toBe(false);
});
