import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Traffic } from "./traffic";

const forever = () => new Promise(() => {});

test("a small report passes any number of large checkpoints", async () => {
  const traffic = new Traffic(10);
  for (let count = 0; count < 8; count++) traffic.runUrgentBatch(forever, { isLarge: true, reportsPause: true });
  await setImmediate();
  expect(await traffic.runUrgentBatch(async () => "stored", { isLarge: false, reportsPause: true })).toBe("stored");
});

test("only the report of a pause counts as workers answering a hold", async () => {
  const traffic = new Traffic(10);
  traffic.runUrgentBatch(forever, { isLarge: false, reportsPause: false });
  await traffic.runUrgentBatch(async () => {}, { isLarge: false, reportsPause: false });
  expect(traffic.areStopsArriving).toBe(false);
  traffic.runUrgentBatch(forever, { isLarge: false, reportsPause: true });
  expect(traffic.areStopsArriving).toBe(true);
});
