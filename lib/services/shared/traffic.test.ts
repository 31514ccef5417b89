import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Traffic } from "./traffic";

const forever = () => new Promise(() => {});

test.each(["ordinary", "largeUrgent", "largeAssignments"])(
  "a small report of a stop passes a full %s queue",
  async (kind) => {
    const traffic = new Traffic(10);
    for (let count = 0; count < 20; count++) traffic[kind](forever);
    await setImmediate();
    expect(await traffic.urgent(async () => "stored")).toBe("stored");
  },
);

test("a crowd of ordinary batches goes one at a time until every part of a pause has ended, well or badly", async () => {
  const traffic = new Traffic(10);
  const batches = [];
  for (let count = 0; count < 20; count++) traffic.ordinary(() => new Promise((end) => batches.push(end)));
  await setImmediate();
  const parts = [];
  const part = () => traffic.makeRoomFor(new Promise((resolve, reject) => parts.push({ resolve, reject })));
  const [press, report] = [part(), part()];

  parts[0].resolve();
  await press;
  for (const end of batches.splice(0)) end();
  await setImmediate();
  expect(batches).toHaveLength(1);

  parts[1].reject(new Error("not stored"));
  await expect(report).rejects.toThrow("not stored");
  await setImmediate();
  expect(batches).toHaveLength(5);
});
