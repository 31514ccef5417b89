import { expect, test } from "vitest";
import { explainResumption, remediesOf } from "./trip-words";

const when = { repeats: 8 };

function tripped(change, evidence = {}) {
  const ruleNow = change && { when, mode: "pause", countsTheSame: true, ...change };
  return { when, ruleNow, evidence: { value: 8, limit: 8, names: ["buy"], ...evidence } };
}

test.each([
  ["is unchanged", {}, "may repeat itself 7 more times", ["limit", "exempt"]],
  ["is deleted", null, "has been deleted", []],
  ["only observes", { mode: "observe" }, "only observes", []],
  ["counts something else", { when: { costUsd: 5 }, countsTheSame: false }, "afresh: $5.00 in one run", []],
  ["is lower", { when: { repeats: 3 } }, "2 more times", ["limit", "exempt"]],
  ["is a little higher", { when: { repeats: 10 } }, "7 more times", ["limit", "exempt"]],
  ["is much higher", { when: { repeats: 50 } }, "limit is now 50", ["limit", "exempt"]],
  ["exempts the tool", { when: { ...when, except: ["buy"] } }, 'stops counting repeats of "buy"', ["limit", "exempt"]],
])("resuming once is explained for a rule that %s", (_, change, words, remedies) => {
  expect(explainResumption(tripped(change), "once")).toContain(words);
  expect(remediesOf(tripped(change))).toEqual(remedies);
});

test("a run's own higher limit is what it gets again", () => {
  expect(explainResumption(tripped({}, { value: 20, limit: 20 }), "once")).toContain("19 more times");
});
