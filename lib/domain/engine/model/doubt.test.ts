import { expect, test } from "vitest";
import { doubtsAbout, factsByRun, presentDoubts, toDoubt } from "./doubt";

const fact = (kind, from, to, more = {}) => ({
  ...{ kind, id: `${kind} ${from}`, runId: "child", agent: "payer", ancestorIds: ["grandparent", "parent"] },
  ...{ subject: "pay", from, to, ...more },
});
const run = (more = {}) => ({ id: "parent", status: "paused", holdIds: ["b"], finishedAt: null, pause: null, ...more });
const holds = [
  { id: "a", requestedAt: null, createdAt: 50 },
  { id: "b", requestedAt: 100, createdAt: 120 },
];

test.each([
  ["an effect unknown since long before", fact("unknown_effect", 1, null), true],
  ["an effect settled before the hold", fact("unknown_effect", 1, 2), false],
  ["an effect settled during the drain", fact("unknown_effect", 110, 150), false],
  ["an effect settled after the stop", fact("unknown_effect", 110, 250), true],
  ["an effect lost after the release", fact("unknown_effect", 301, null), false],
  ["a leak under an earlier hold", fact("leak", 10, 99), false],
  ["a leak during the drain", fact("leak", 150, 150), true],
  ["a leak of this stop that landed after the release", fact("leak", 200, 400), true],
  ["an earlier unconfirmed stop that still lasts", fact("unconfirmed_stop", 10, null), true],
  ["an earlier unconfirmed stop whose run went on", fact("unconfirmed_stop", 10, 20), false],
])("%s", (_, found, isDoubt) => {
  for (const runId of ["child", "parent", "grandparent", "sibling"]) {
    const stop = { runId, requestedAt: 100, stoppedAt: 200, releasedAt: 300 };
    expect(doubtsAbout(stop, factsByRun([found]))).toEqual(isDoubt && runId !== "sibling" ? [found] : []);
  }
});

test("a run that is at work has no stop to doubt", () => {
  const facts = factsByRun([fact("unknown_effect", 1, null)]);
  const statuses = ["queued", "running", "resuming", "pausing", "paused", "blocked", "completed", "failed", "killed"];
  expect(statuses.filter((status) => presentDoubts(run({ status }), holds, facts).length === 0)).toEqual(
    statuses.slice(0, 3),
  );
});

test("a leak counts for as long as a hold that it happened under stands", () => {
  const facts = factsByRun([fact("leak", 60, 60)]);
  const underBoth = run({ holdIds: ["a", "b"], pause: { requestedAt: 50, releasedAt: null } });
  expect(presentDoubts(underBoth, holds, facts)).toHaveLength(1);
  expect(presentDoubts(underBoth, holds.slice(1), facts)).toEqual([]);
});

test("the gravest doubt comes first, and one from a descendant says whose it is", () => {
  const facts = factsByRun([fact("unconfirmed_stop", 1, null), fact("unknown_effect", 2, null)]);
  const [first] = presentDoubts(run(), holds, facts);
  expect(["child", "parent", "grandparent"].map((viewed) => toDoubt(first, viewed).message)).toEqual([
    expect.stringMatching(/^Nobody knows whether "pay" happened/),
    expect.stringMatching(/^Child run child of payer: Nobody knows/),
    expect.stringMatching(/^Descendant run child of payer: Nobody knows/),
  ]);
});
