import { expect, test } from "vitest";
import { placeHold } from "@/lib/services/engine/holds/place";
import { openEngine } from "@/test/support/engine";

test("a press goes before all the work that waits for the embedded database, and nothing gets between its statements", async () => {
  const { caller, query } = await openEngine();
  let done = 0;
  const backlog = Array.from({ length: 50 }, () => query("select").then(() => done++));
  await placeHold(caller, { scope: { all: true } });
  expect(done).toBeLessThanOrEqual(1);
  await Promise.all(backlog);
});
