import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Traffic } from "./traffic";

const forever = () => new Promise(() => {});

test("a small report passes any number of large checkpoints", async () => {
  const traffic = new Traffic(10);
  for (let count = 0; count < 8; count++) traffic.inUrgentLane(forever, { isLarge: true, reportsPause: true });
  await setImmediate();
  expect(await traffic.inUrgentLane(async () => "stored", { isLarge: false, reportsPause: true })).toBe("stored");
});

test("only the report of a pause counts as workers answering a hold", async () => {
  const traffic = new Traffic(10);
  traffic.inUrgentLane(forever, { isLarge: false, reportsPause: false });
  await traffic.inUrgentLane(async () => {}, { isLarge: false, reportsPause: false });
  expect(traffic.isHearingStops).toBe(false);
  traffic.inUrgentLane(forever, { isLarge: false, reportsPause: true });
  expect(traffic.isHearingStops).toBe(true);
});
