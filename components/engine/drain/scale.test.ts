import { expect, test } from "vitest";
import { budgetOf } from "@/lib/domain/engine/model/budget";
import { scaleOf } from "./scale";

const steps = (...pairs) => pairs.map(([ms, runs]) => ({ ms, runs }));

function drainOf(curve, knownMs, startedMs = 0) {
  return {
    ...{ requestedAt: 0, lanes: [], pins: [], alsoMs: [], knownMs },
    timing: { budget: budgetOf(30_000), requestedAt: new Date(startedMs).toISOString() },
    curve: { overdue: [], inDoubt: [], released: [], ...curve },
  };
}

const namesOf = ({ bands }) => bands.map(({ name }) => name);

test("a pause of 80 ms has room beside a budget of 30 s, however long the hold then stands", () => {
  const drain = drainOf({ going: steps([0, 9], [80, 0]) }, 86_400_000);
  const scale = scaleOf(drain, null);
  expect(namesOf(scale)).toEqual(["Signal", "Drain", "Checkpoint"]);
  expect(scale.axis.shareOf(80)).toBeGreaterThan(0.1);
  expect(scaleOf(drain, "drain").axis.shareOf(80)).toBe(0.8);
});

test("the shares keep their room beside an overrun of minutes, and a resume days later", () => {
  const scale = scaleOf(drainOf({ going: steps([0, 1], [400_000, 0]), released: steps([2e8, 1]) }, 3e8), null);
  expect(namesOf(scale)).toEqual(["Signal", "Drain", "Checkpoint", "Overdue", "Held", "Resume"]);
  for (const { fromMs, toMs } of scale.bands)
    expect(scale.axis.shareOf(toMs) - scale.axis.shareOf(fromMs)).toBeGreaterThan(0.08);
  for (const ms of [0, 80, 30_000, 399_000, 2e8 + 5])
    expect(scale.axis.valueAt(scale.axis.shareOf(ms))).toBeCloseTo(ms, 1);
});

test("a pause that an earlier hold began has only what is left of its budget", () => {
  const going = steps([0, 1]);
  expect(namesOf(scaleOf(drainOf({ going }, 1000, -27_000), null))).toEqual(["Checkpoint"]);
  expect(namesOf(scaleOf(drainOf({ going }, 1000, -60_000), null))).toEqual(["Overdue"]);
});

test("the axis reaches the present while a run is advanced long after the drain", () => {
  expect(scaleOf(drainOf({ going: steps([0, 1], [80, 0], [3_600_000, 1]) }, 3_605_000), null).toMs).toBeGreaterThan(
    3_605_000,
  );
});

test.each(["resume", "nonsense", ""])("the zoom %j, which has nothing to show, gives the whole hold", (zoom) => {
  expect(scaleOf(drainOf({ going: [] }, 1000), zoom).zoom).toBe("all");
});
