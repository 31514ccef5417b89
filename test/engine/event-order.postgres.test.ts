import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openDatabase } from "@/db/drivers/open";
import { EventFollower } from "@/lib/services/engine/events/follow";
import { transact } from "@/lib/services/engine/transaction/transact";
import { createDatabase, servicesOn } from "@/test/support/database";
import { startDatabaseProxy } from "@/test/support/database-proxy";
import { waitFor } from "@/test/support/wait";

let database = null;
let db = null;
beforeAll(async () => {
  database = await createDatabase();
  db = await database.open();
});
afterAll(() => db.close());

const insertEvent = (tx, name) =>
  tx.execute(
    sql`insert into events (at, type, data) values (now(), 'worker.left', jsonb_build_object('name', ${name}::text))`,
  );

/** Takes an event id, and commits or rolls back only when told. */
async function beginSlowWrite() {
  let decide = null;
  const done = transact(servicesOn(db), "shared", async ({ tx }) => {
    await insertEvent(tx, "slow");
    await new Promise((commit, rollBack) => {
      decide = { commit, rollBack };
    });
  }).catch(() => {});
  await waitFor("the write to begin", () => decide);
  return (ending) => {
    decide[ending]();
    return done;
  };
}

test.each([
  ["commit", ["slow", "quick"]],
  ["rollBack", ["quick"]],
])("a reader that sees event 101 before event 100 waits for its %s", async (ending, expected) => {
  const follower = await EventFollower.fromNow(db.orm);
  const end = await beginSlowWrite();
  await insertEvent(db.orm, "quick");
  expect([...(await follower.next()), ...(await follower.next()), ...(await follower.next())]).toEqual([]);

  await end(ending);
  const names = [];
  await waitFor("the events", async () => {
    names.push(...(await follower.next()).map(({ data }) => data.name));
    return names.includes("quick");
  });
  expect(names).toEqual(expected);
});

test.for([
  ["reads the events", /order by id limit/],
  ["begins to wait at a gap", /pg_current_xact_id/],
  ["asks whether the gap is final", /pg_snapshot_xmin/],
])("a reader loses no event when its connection is cut as it %s", async ([, query], { onTestFinished }) => {
  const proxy = await startDatabaseProxy(database.env.DATABASE_URL);
  const behindProxy = await openDatabase({ url: proxy.url });
  onTestFinished(() => behindProxy.close().finally(proxy.close));
  const follower = await EventFollower.fromNow(behindProxy.orm);
  await insertEvent(db.orm, "before the gap");
  await (await beginSlowWrite())("rollBack");
  await insertEvent(db.orm, "after the gap");

  proxy.cutAt(query);
  const names = [];
  let failures = 0;
  await waitFor("the events", async () => {
    try {
      names.push(...(await follower.next()).map(({ data }) => data.name));
    } catch {
      failures++;
    }
    return names.includes("after the gap");
  });
  expect(failures).toBeGreaterThan(0);
  expect(names).toEqual(["before the gap", "after the gap"]);
});
