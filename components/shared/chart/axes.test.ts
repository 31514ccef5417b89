import { expect, test } from "vitest";
import { countAxis, dayAxis, durationAxis, logDurationAxis } from "./axes";

const labels = (axis) => axis.ticks.map(({ label }) => label);

test("a count's axis reaches a round number, and has no tick between whole numbers", () => {
  expect(labels(countAxis("Runs", 0))).toEqual(["0", "1"]);
  expect(labels(countAxis("Runs", 9))).toEqual(["0", "5", "10"]);
  expect(labels(countAxis("Runs", 9400))).toEqual(["0", "5,000", "10,000"]);
});

test("a duration's axis has round ticks at every size, and no two with one label", () => {
  expect(labels(durationAxis("Time", 0, 90))).toEqual(["0", "20 ms", "40 ms", "60 ms", "80 ms"]);
  expect(labels(durationAxis("Time", 0, 250_000))).toEqual(["0", "1 min", "2 min", "3 min", "4 min"]);
  const close = labels(durationAxis("Time", 20_000, 20_100));
  expect(close).toEqual([...new Set(close)]);
});

test("a logarithmic axis keeps zero and the longest duration on the plot", () => {
  const axis = logDurationAxis("Time", 30_000);
  expect(axis.shareOf(0)).toBe(0);
  expect(axis.shareOf(30_000)).toBeLessThan(1);
  expect(axis.valueAt(axis.shareOf(80))).toBeCloseTo(80);
  expect(labels(axis)).toEqual(["1 ms", "10 ms", "100 ms", "1 s", "10 s"]);
});

test("an axis of days ends with today, in UTC", () => {
  const axis = dayAxis("Day", Date.parse("2026-03-04T23:30:00Z"), 35);
  expect(labels(axis)).toEqual(["Mar 4", "Feb 25", "Feb 18", "Feb 11", "Feb 4"]);
  expect(axis.valueAt(1)).toBe(Date.parse("2026-03-05T00:00:00Z"));
});
