import { expect, test } from "vitest";
import { budgetOf } from "@/lib/domain/engine/model/budget";
import { draftSummary } from "./draft-summary";
import { diagnose } from "./findings";
import { leadOfHeadline } from "./words";

const at = (ms: number) => new Date(ms).toISOString();
const [ann, bob] = ["Ann", "Bob"].map((name) => ({ kind: "user", name }));
const server = { kind: "system", name: "Pausepoint" };
const runId = "3f2a9c1e-0000";

function reportOf({ hold = {}, runs = {}, resume = {}, figures = {}, ...rest }) {
  return {
    hold: {
      scope: { agent: "refunds" },
      source: "operator",
      placedBy: ann,
      reason: "Paying twice",
      releasedBy: bob,
      ...hold,
    },
    asOf: at(50_000),
    agents: [{ name: "refunds" }],
    figures: {
      ...{ budget: budgetOf(30_000), totalMs: 4200, heldMs: 180_000, ...figures },
      runs: { total: 9, pausing: 0, overdue: 0, inDoubt: 0, finished: 0, killed: 0, ...runs },
      resume: { succeeded: 9, failed: 0, waiting: 0, held: 0, interrupted: 0, ...resume },
    },
    ...{ criticalRun: null, findings: [], lanes: [], ...rest },
  };
}

const findingsOf = (...codes) =>
  diagnose(
    codes.map((code) => ({
      ...{ code, runs: 1, agents: ["refunds"] },
      cases: [{ runId, agent: "refunds", at: 0, ms: 9000, limitMs: 5000, subject: "pay", cause: "late_result" }],
    })),
    [],
  );

test("a clean pause is told from its reason to its resume", () => {
  expect(draftSummary(reportOf({ hold: { releaseReason: "The bank is back." } }))).toBe(
    "Ann paused the agent refunds, giving the reason “Paying twice”. All 9 runs stopped in 4.2 s, within the budget of 30 s. Bob released the hold after 3 min, giving the reason “The bank is back.” All 9 runs went back to work.",
  );
});

test("a run that has not stopped is said not to have, with what it waits for", () => {
  const pause = { budget: budgetOf(30_000), requestedAt: at(0), signalledAt: at(10), drainedAt: null, stoppedAt: null };
  const summary = draftSummary(
    reportOf({
      hold: { reason: null, releasedBy: null },
      figures: { totalMs: null, heldMs: null },
      runs: { pausing: 1, overdue: 1 },
      resume: { succeeded: 0, held: 8 },
      criticalRun: { runId, agent: "refunds", overdue: true, ...pause },
      lanes: [{ runId, pause, effects: [{ name: "pay", startedAt: at(0), endedAt: null }] }],
      findings: findingsOf("slow_drain"),
    }),
  );
  expect(summary).toBe(
    "Ann paused the agent refunds, and gave no reason. The pause missed its budget: run 3f2a9c1e of refunds has not stopped after 50 s, where 30 s was allowed. It has spent most of that time waiting for the effect “pay”. The hold still stands.",
  );
});

test.for([
  ["its effect had ended early", 10, 39_000, "It spent most of that time winding down its work."],
  ["no phase took half of it", 15_000, 31_000, "was allowed. The other 8 runs"],
])("a late run's time is not put down to the wrong wait when %s", ([, signalledMs, drainedMs, expected]) => {
  const times = { signalledAt: at(signalledMs), drainedAt: at(drainedMs), stoppedAt: at(40_000) };
  const pause = { budget: budgetOf(30_000), requestedAt: at(0), ...times };
  const lanes = [{ runId, pause, effects: [{ name: "pay", startedAt: at(0), endedAt: at(16_000) }] }];
  const criticalRun = { runId, agent: "refunds", overdue: true, ...pause };
  expect(draftSummary(reportOf({ runs: { overdue: 1 }, criticalRun, lanes }))).toContain(expected);
});

test("a time that is longer than the budget is not said to be within it", () => {
  expect(draftSummary(reportOf({ figures: { totalMs: 40_000 } }))).toContain(
    "All 9 runs stopped in 40 s, with no run over its own budget.",
  );
});

test("the worst problem comes first, and a stop in doubt is not called clean", () => {
  const findings = findingsOf("coarse_checkpoints", "resume_failed", "leaked_effect");
  const summary = draftSummary(reportOf({ findings, runs: { inDoubt: 1 }, resume: { succeeded: 8, failed: 1 } }));
  expect(summary).toContain(
    'within the budget of 30 s, but the stop of one run was in doubt. The most serious problem was that one run changed another system after being stopped. "pay" succeeded',
  );
  expect(summary).toContain(
    "In addition, one run did not get going again, and one run lost a long stretch of unsaved work.",
  );
  expect(summary).toMatch(/8 runs went back to work and one run failed to resume\.$/);
});

test("a failed hold's headline does not read as a success", () => {
  const reports = [{}, { findings: findingsOf("resume_failed") }, { runs: { inDoubt: 1 } }].map(reportOf);
  expect(reports.map(leadOfHeadline)).toEqual([
    "Stopped in ",
    "The resume failed. Stopped in ",
    "Stopped, but in doubt: ",
  ]);
});

test("a hold that ended by itself says why", () => {
  const hold = { scope: { runIds: [runId] }, releasedBy: server, releaseReason: "It had no run left to hold." };
  const summary = draftSummary(
    reportOf({ hold, runs: { total: 1 }, lanes: [{ ended: { status: "killed" } }], resume: { succeeded: 0 } }),
  );
  expect(summary).toMatch(/^Ann paused run 3f2a9c1e of refunds, .* The run stopped in 4.2 s/);
  expect(summary).toContain("The hold ended by itself after 3 min. It had no run left to hold. The run was killed.");
});
