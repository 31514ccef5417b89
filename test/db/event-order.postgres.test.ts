import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { transact } from "@/lib/services/engine/transact";
import { EventFollower } from "@/lib/services/events/follow";
import { createDatabase, servicesOn } from "@/test/support/database";
import { waitFor } from "@/test/support/wait";

let db = null;
beforeAll(async () => {
  db = await (await createDatabase()).open();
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
