/** Other tests rely on `advanceClock`, which depends on how PostgreSQL finds its functions. */
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { queryRows } from "@/db/database";
import { advanceClock } from "@/test/support/clock";
import { createDatabase } from "@/test/support/database";

/** How many hours ahead of this process a time is. */
const hoursAhead = (time: string) => `round((date_part('epoch', ${time}) - ${Date.now() / 1000}) / 3600)::int`;

async function open() {
  const db = await (await createDatabase()).open();
  onTestFinished(() => db.close());
  return { db, run: (text: string) => queryRows(db.orm, sql.raw(text)) };
}

test("the clock moves for each function, for a statement prepared earlier, and for a column's default", async () => {
  const { db, run } = await open();
  const times = `select ${hoursAhead("now()")} as now, ${hoursAhead("statement_timestamp()")} as statement,
    ${hoursAhead("clock_timestamp()")} as clock`;
  await db.transaction(async (tx) => {
    await tx.execute(sql.raw(`prepare times as ${times}`));
    expect(await queryRows(tx, sql`execute times`)).toEqual([{ now: 0, statement: 0, clock: 0 }]);
    // On PostgreSQL this takes another connection, as it does beside a running server. PGlite has only the one.
    await advanceClock(db.kind === "postgres" ? db : { orm: tx }, "2 hours");
    await tx.execute(sql`select from users`);
    expect(await queryRows(tx, sql`execute times`)).toEqual([{ now: 2, statement: 2, clock: 2 }]);
  });

  await advanceClock(db, "1 day");
  const insert = "insert into users (id, name, email) values ('u', 'U', 'u@example.com')";
  expect(await run(`${insert} returning ${hoursAhead("created_at")} as hours`)).toEqual([{ hours: 26 }]);
});

test("the clock stays real for PostgreSQL's own views, and in other databases", async () => {
  const [moved, other] = [await open(), await open()];
  await advanceClock(moved.db, "2 hours");
  const now = `select ${hoursAhead("now()")} as hours`;
  expect(await moved.run(`${now}, (select count(*) from pg_locks)`)).toMatchObject([{ hours: 0 }]);
  expect(await other.run(now)).toEqual([{ hours: 0 }]);
});
