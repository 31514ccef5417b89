import { expect, test } from "vitest";
import { spreadOf } from "./spread";

test("a spread is by nearest rank, and no samples give no figures", () => {
  expect(spreadOf(Array.from({ length: 100 }, (_, i) => 100 - i))).toEqual({
    count: 100,
    p50Ms: 50,
    p95Ms: 95,
    maxMs: 100,
  });
  expect(spreadOf([7])).toEqual({ count: 1, p50Ms: 7, p95Ms: 7, maxMs: 7 });
  expect(spreadOf([])).toBeNull();
});
