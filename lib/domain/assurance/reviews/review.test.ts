import fc from "fast-check";
import { expect, test } from "vitest";
import { findingCodes } from "@/lib/contract/assurance/codes";
import { budgetOf } from "@/lib/domain/engine/model/budget";
import { csvCell } from "@/lib/domain/shared/csv";
import { diagnose } from "./findings";
import { reviewToMarkdown } from "./markdown";
import { typedText } from "./markdown-text";
import { playbackOf, tallyAt } from "./playback";
import { nextDueAt } from "./renewal";
import { upgradeStoredReport } from "./stored";
import { describeEffects } from "./words";

const at = (ms: number) => new Date(ms).toISOString();
const person = { kind: "user", id: "u", name: "An operator" };
const one = {
  runId: "r",
  agent: "a",
  at: 0,
  operationId: null,
  ms: 2,
  limitMs: 1,
  subject: "s",
  cause: null,
  detail: "d",
};

function reviewOf(change = {}, figures = {}) {
  return {
    hold: {
      id: "h",
      scope: { all: true },
      source: "api",
      placedBy: person,
      requestedAt: at(0),
      createdAt: at(0),
      releasedAt: at(9000),
    },
    asOf: at(10_000),
    outcome: "clean",
    figures: {
      ...{ budget: budgetOf(30_000), signalledAt: at(10), drainedAt: at(4000), stoppedAt: at(4200), totalMs: 4200 },
      ...{ heldMs: 9000, workLostMs: 0, abortedCalls: 0, effects: { drained: 1, unknown: 0, leaked: 0 } },
      ...{ runs: { total: 1 }, resume: { succeeded: 1, waiting: 0, held: 0, slowestMs: 20 }, ...figures },
    },
    ...{
      agents: [{ name: "a" }],
      draftSummary: "A draft.",
      findings: [],
      rejections: [],
      comparisons: [],
      lanes: [],
      replay: { tallies: [] },
      summary: { text: "" },
      notes: [],
      actions: [],
      checks: [],
    },
    ...change,
  };
}

test("every finding has words of its own, and a runaway comes first, then failures", () => {
  const findings = diagnose(
    findingCodes.toReversed().map((code) => ({ code, runs: 1, agents: ["a"], cases: [one] })),
    [],
  );
  for (const field of ["title", "message", "advice"]) expect(new Set(findings.map((f) => f[field])).size).toBe(16);
  expect(findings.map(({ message, advice }) => message + advice).join()).not.toMatch(/null|undefined|no data/);
  expect(findings.map(({ severity }) => severity[0]).join("")).toBe("wffffffffwwwwwww");
});

test.each([
  ["=1+1", `"'=1+1"`],
  ["+1", `"'+1"`],
  ["-1", `"'-1"`],
  ["@SUM(A1)", `"'@SUM(A1)"`],
  [" \u200b=1", `"' \u200b=1"`],
  ["＝1", `"'＝1"`],
  ["a;=1", `"a;'=1"`],
  ["a\n=1", `"a\n'=1"`],
  ['say "a, b"', '"say ""a, b"""'],
  ["team=billing", '"team=billing"'],
  [12, "12"],
  [null, ""],
])("the cell %j is written as %j", (cell, written) => {
  expect(csvCell(cell)).toBe(written);
});

test("no cell begins a formula, wherever a spreadsheet splits it", () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@;\t\r\n" a') });
  fc.assert(
    fc.property(text, (cell) => {
      for (const part of csvCell(cell).split(/[;\t\r\n]/)) expect(part).not.toMatch(/^[\s"]*[=+\-@]/);
    }),
  );
});

test("people's words stay text in Markdown", () => {
  const text = "# Title\n1. <img src=x> [a](b) `c` *d* _e_ snake_case |\u001b[31m\n\n---";
  const markdown = reviewToMarkdown(
    reviewOf({
      summary: { text },
      actions: [{ text: "Mend\n## it", owner: null, link: "https://t.example/a)b", doneAt: at(0) }],
    }),
    "https://pausepoint.example",
  );
  expect(markdown).toContain(
    "\\# Title\n\n1. \\<img src=x\\> \\[a\\](b) \\`c\\` \\*d\\* \\_e\\_ snake_case \\| \\[31m\n\n\\---",
  );
  expect(markdown).toContain("- [x] Mend · [tracker](https://t.example/a%29b)\n\n  \\## it");
  expect(markdown).toContain("| Time to stop | 4.2 s, of 30 s allowed |");
  expect(markdown).toContain("## Findings\n\nNone.");
});

test.each([
  ["Causes:\n- one\n* two\n• three\nThat is all.", "Causes:\n\n- one\n* two\n- three\n\nThat is all."],
  ["10. a\n - b\n   goes on\n11) c", "10. a\n    - b  \n      goes on\n11) c"],
  ["- [x] done\r\n\r\n- # [a](b)", "- [x] done\n\n- \\# \\[a\\](b)"],
  ["- - -\n\n    code\n\n-5 °C\n-", "- \\- -\n\n  code\n\n\\-5 °C  \n\\-"],
])("a typed list stays a list: %j", (typed, written) => {
  expect(typedText(typed)).toBe(written);
});

test("the Markdown has the draft until someone writes a summary, and times in the zone asked for", () => {
  const notes = [{ at: at(60_000), createdBy: person, text: "- one\n- two" }];
  const markdown = reviewToMarkdown(reviewOf({ notes }), "https://pausepoint.example", "Europe/Rome");
  expect(markdown).toContain("## Summary\n\nA draft.\n\n_Drafted from the records.");
  expect(markdown).toContain("- 1 Jan 1970, 01:01:00 CET, An operator:\n\n  - one\n  - two");
  expect(markdown).not.toMatch(/\d{4}-\d\d-\d\dT/);
  expect(reviewToMarkdown(reviewOf({ summary: { text: "Ours." } }), "https://pausepoint.example")).not.toContain(
    "A draft.",
  );
});

test.each([
  ["was aborted", at(7010), "7 s", "none"],
  ["is under way", null, "10 s so far", "not begun"],
])("the Markdown gives the time of a drain that %s", (_, stoppedAt, drain, checkpoint) => {
  const review = reviewOf({ asOf: at(10_010) }, { drainedAt: null, stoppedAt });
  const markdown = reviewToMarkdown(review, "https://pausepoint.example");
  expect(markdown).toContain(`| Drain: ending the work under way | ${drain}, of 24 s allowed |`);
  expect(markdown).toContain(`| Checkpoint: saving the state | ${checkpoint}, of 5 s allowed |`);
});

test("a report that 0.1.0 stored leads with the run that was over its own budget", () => {
  const lane = (runId, budgetMs, stoppedMs) => ({
    runId,
    agent: "a",
    effects: [],
    pause: {
      budget: budgetOf(budgetMs),
      requestedAt: at(0),
      signalledAt: at(10),
      drainedAt: at(stoppedMs),
      stoppedAt: at(stoppedMs),
    },
  });
  const lanes = [lane("roomy", 30_000, 25_000), lane("late", 5000, 24_000)];
  const stored = reviewOf({ lanes }, { totalMs: 25_000, runs: { total: 2, overdue: 1 } });
  delete stored.hold.requestedAt;
  const markdown = reviewToMarkdown(upgradeStoredReport(stored), "https://pausepoint.example");
  expect(markdown).toContain("Run late of a took 24 s to stop, over its budget of 5 s.");
  expect(markdown).not.toContain("30 s");
});

test("a report that 0.1.0 stored gets a curve from its tallies, and its leaks from its findings", () => {
  const { tallies } = playbackOf([
    { at: 0, state: "pausing", runs: 2 },
    { at: 80, state: "stopped", runs: 1 },
    { at: 4200, state: "stopped", runs: 1 },
    { at: 9000, state: "resuming", runs: 2 },
    { at: 9020, state: "resumed", runs: 2 },
  ]);
  const pause = {
    budget: budgetOf(30_000),
    requestedAt: at(0),
    signalledAt: null,
    drainedAt: null,
    stoppedAt: at(4200),
  };
  const lanes = [{ runId: "r", agent: "a", pause, effects: [{ operationId: "o", name: "Pay" }] }];
  const findings = [{ code: "leaked_effect", runs: 1, evidence: [{ runId: "r", at: at(5000), operationId: "o" }] }];
  const stored = reviewOf({ lanes, findings, replay: { tallies, sampled: false } });
  delete stored.hold.requestedAt;
  delete stored.rejections;
  const report = upgradeStoredReport(stored);
  expect(report).toMatchObject({
    leadUp: null,
    rejections: [],
    agents: [{ attachedRuns: 0 }],
    figures: { runs: { attached: 0, calledOff: 0 }, effects: { rejected: 0 }, resume: { released: 0 } },
    lanes: [{ pause: { attached: false, calledOff: false } }],
  });
  expect(report.replay.tallies.at(-1).released).toBe(0);
  expect(report.curve).toEqual({
    going: [
      { ms: 0, runs: 2 },
      { ms: 80, runs: 1 },
      { ms: 4200, runs: 0 },
    ],
    overdue: null,
    inDoubt: null,
    released: [{ ms: 9000, runs: 2 }],
    sampled: false,
  });
  expect(report.lanes[0].leaks).toEqual([{ name: "Pay", at: at(5000), operationId: "o" }]);
});

test("a sampled playback is exact at each moment that it keeps, and through a long wait", () => {
  const each = (state, from) => Array.from({ length: 1000 }, (_, run) => ({ at: from + run, state, runs: 1 }));
  const moves = [{ at: 0, state: "pausing", runs: 1000 }, ...each("stopped", 1), ...each("resuming", 60_000)];
  const { tallies, sampled } = playbackOf(moves, 20);
  expect([sampled, tallies.length <= 24]).toEqual([true, true]);
  for (const tally of tallies) expect(tally.pausing).toBe(Math.max(0, 1000 - Date.parse(tally.at)));
  expect(tallyAt(tallies, 59_999)).toMatchObject({ pausing: 0, stopped: 1000 });
  expect(tallyAt(tallies, 60_000).resuming).toBe(1);
  expect(tallies.at(-1).resuming).toBe(1000);
  expect(playbackOf([])).toEqual({ tallies: [], sampled: false });
});

test("a report is final only when its hold is over and has stayed quiet", () => {
  const later = { asOf: at(9000 + 600_000) };
  expect(nextDueAt(reviewOf({}, { stoppedAt: null }))).toBe(11_000);
  expect(nextDueAt(reviewOf({}, { stoppedAt: null, runs: { total: 10_000 } }))).toBe(15_000);
  expect(nextDueAt(reviewOf({}, { resume: { waiting: 0, held: 1 } }))).toBe(40_000);
  expect(nextDueAt(reviewOf())).toBe(9000 + 600_000);
  expect(nextDueAt(reviewOf(later))).toBeNull();
  expect(nextDueAt(reviewOf(later, { resume: { waiting: 1, held: 0 } }))).toBe(9000 + 1_200_000);
  expect(nextDueAt(reviewOf(later, { stoppedAt: null }))).not.toBeNull();
});

test("a review does not say that no effect is in flight while a run is still pausing", () => {
  const effects = { drained: 0, unknown: 0, leaked: 0 };
  expect(describeEffects({ runs: { pausing: 1 }, effects })).toBe("none has ended yet");
  expect(describeEffects({ runs: { pausing: 0 }, effects })).toBe("none in flight");
});
