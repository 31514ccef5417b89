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

test("ordinary batches go one at a time until every part of a pause has ended, well or badly", async () => {
  const traffic = new Traffic(10);
  const ends = [];
  const part = () => traffic.makeRoomFor(new Promise((resolve, reject) => ends.push({ resolve, reject })));
  const [press, report] = [part(), part()];
  let begun = 0;
  for (let count = 0; count < 20; count++) {
    traffic.ordinary(() => {
      begun++;
      return forever();
    });
  }

  ends[0].resolve();
  await press;
  await setImmediate();
  expect(begun).toBe(1);

  ends[1].reject(new Error("not stored"));
  await expect(report).rejects.toThrow("not stored");
  await setImmediate();
  expect(begun).toBe(5);
});
