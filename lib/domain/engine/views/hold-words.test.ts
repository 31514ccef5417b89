import { expect, test } from "vitest";
import { announceProgress, describeCounted, describeProgress, stageOf } from "./hold-words";

const holdOf = (counts) => ({
  scope: { all: true },
  releasedAt: null,
  runsPerSecond: null,
  overdue: false,
  counts: { total: 0, pausing: 0, paused: 0, blocked: 0, finished: 0, released: 0, ...counts },
});

test.each([
  [{}, {}, "Held: no run is waiting"],
  [{ total: 4, paused: 3, pausing: 1 }, {}, "Held: 3 runs are waiting, 1 run stopping"],
  [{ total: 2, pausing: 2 }, { attemptsInFlight: 2 }, "2 attempts in flight, 2 runs stopping"],
  [{ total: 1, paused: 1 }, { inDoubt: 1 }, "1 run is waiting, 1 in doubt"],
  [{ total: 1, pausing: 1 }, { stoppedAt: null }, "1 run stopping"],
  [{ released: 1 }, {}, "No run is waiting, 1 released"],
])("an effect with %o and %o is called held only if none of it can land: %s", (counts, more, words) => {
  const hold = { ...holdOf(counts), scope: { effect: "mail" }, inDoubt: 0, ...more };
  expect(describeProgress(hold, false)).toBe(words);
  expect(describeProgress(hold, true)).toMatch(/^Last seen: (?!.*(held|paused))/i);
});

test.each([
  [{ total: 9, paused: 9 }, "paused", "9 of 9 paused"],
  [{ total: 9, paused: 7, pausing: 2 }, "pausing", "7 of 9 paused"],
  [{ total: 9, paused: 8, blocked: 1 }, "blocked", "8 of 9 paused"],
  [{ total: 8, paused: 8, released: 1 }, "partial", "8 of 8 paused, 1 released"],
  [{ total: 9, paused: 9, attached: 3 }, "paused", "9 of 9 paused (3 of the 9 attached: tools only)"],
  [{ total: 1, paused: 1, attached: 1 }, "paused", "1 of 1 paused (attached: tools only)"],
  [{ released: 2 }, "partial", "None held, 2 released"],
  [{}, "paused", "No runs to hold"],
])("%o is %s: %s, but is never called paused on a stale page", (counts, stage, words) => {
  const hold = holdOf(counts);
  expect([stageOf(hold), describeProgress(hold, false)]).toEqual([stage, words]);
  expect(describeProgress(hold, true)).toMatch(/^Last seen: (?!.*paused)/);
});

test("a stop that is in doubt is never plain paused", () => {
  const hold = { ...holdOf({ total: 9, paused: 9 }), inDoubt: 3 };
  expect(describeProgress(hold, false)).toBe("9 of 9 paused, 3 in doubt");
  expect(stageOf(hold)).toBe("in doubt");
  expect(describeProgress({ ...holdOf({ finished: 1 }), inDoubt: 1 }, false)).toBe("None held, 1 in doubt");
  expect(announceProgress(hold, false)).toBe(describeProgress(hold, false));
});

test("a screen reader hears where a pause ends, and not each count on the way", () => {
  const heard = [0, 1, 2, 3].map((paused) =>
    announceProgress(holdOf({ total: 3, paused, pausing: 3 - paused }), false),
  );
  expect([...new Set(heard)]).toEqual(["Pausing", "3 of 3 paused"]);
});

test.each([
  [{ "*": "viewer" }, ["default", "staging"], "2 of 2 paused"],
  [{ staging: "admin" }, ["staging"], "In staging: 2 of 2 paused"],
  [{ default: "admin", staging: "admin" }, ["default", "staging"], "In your 2 projects: 2 of 2 paused"],
])("to a reader with the roles %o, a hold on all projects says what it counts", (roles, projects, words) => {
  const hold = { ...holdOf({ total: 2, paused: 2 }), parts: projects.map((project) => ({ project })) };
  expect(describeProgress(hold, false, describeCounted(hold, { role: "viewer", roles }))).toBe(words);
});
