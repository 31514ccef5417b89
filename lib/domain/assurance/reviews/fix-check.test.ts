import { expect, test } from "vitest";
import { concludeFixCheck, judgeFindings } from "./fix-check";

const budget = { signalMs: 1000, drainMs: 5000, checkpointMs: 1000 };
const ship = { operationId: "slow", name: "ship", durationMs: 9000, drained: true };
const original = { runId: "real", inputHash: "a", step: 2, budget, resumed: true, effects: [ship], code: ["1/old"] };
const mended = { ...original, runId: "drilled", effects: [{ ...ship, durationMs: 100 }], code: ["1/new"] };
const passedCheck = (code) => ({ checks: [{ code, status: "passed" }] });
const outlasting = { options: { outlastLeases: true }, ...passedCheck("leases") };
const restoring = { kind: "restore", runIds: ["real"], ...passedCheck("checkpoint_loads") };

/** By default the drill passed, on the same input and other code, and paused where the reviewed hold did. */
function check(code, { drill = {}, run = {}, was = {}, operationId = "slow", recurs = false } = {}) {
  const finding = { code, agents: ["shipper"], evidence: [{ runId: "real", agent: "shipper", operationId }] };
  const whole = {
    agent: "shipper",
    kind: "synthetic",
    status: "passed",
    checks: [],
    options: {},
    runIds: [],
    ...drill,
  };
  const evidence = {
    drill: whole,
    before: [{ ...original, ...was }],
    drilled: [{ ...mended, ...run }],
    recurred: recurs ? [finding] : [],
  };
  const findings = judgeFindings([finding], evidence);
  return [findings[0].result, concludeFixCheck(whole, findings).status];
}

test("an attached run's slow drain passes once an attached run has drained the same tool within the budget", () => {
  const was = { attached: true, code: [] };
  const lasting = (durationMs) => ({ ...was, effects: [{ ...ship, durationMs }] });
  expect(check("slow_drain", { was, run: lasting(7000) })).toEqual(["passed", "passed"]);
  expect(check("slow_drain", { was, run: lasting(7001) })).toEqual(["failed", "failed"]);
  expect(check("slow_drain", { was })).toEqual(["not_exercised", "inconclusive"]);
  expect(check("slow_drain", { run: { attached: true } })).toEqual(["not_exercised", "inconclusive"]);
});

const passable = [
  ["slow_drain", {}],
  ["leaked_effect", {}],
  ["slow_checkpoint", {}],
  ["resume_failed", {}],
  ["lease_lost", outlasting],
];

test.for(passable)("%s passes only on the same input and other code, in a drill that passed", ([code, drill]) => {
  expect(check(code, { drill })).toEqual(["passed", "passed"]);
  for (const change of [
    { run: { inputHash: "b" } },
    { run: { code: original.code } },
    { drill: { ...drill, status: "inconclusive" } },
    { drill: { ...drill, kind: "restore" } },
  ])
    expect(check(code, { drill, ...change })).toEqual(["not_exercised", "inconclusive"]);
  expect(check(code, { drill: { ...drill, status: "failed" }, recurs: true })).toEqual(["failed", "failed"]);
});

test.for([
  ["leaked_effect", "the leak came from outside any effect", { operationId: null }],
  ["leaked_effect", "the effect had ended before the pause", { run: { effects: [{ ...ship, drained: false }] } }],
  ["slow_drain", "another effect was drained", { run: { effects: [{ ...ship, name: "bill" }] } }],
  ["slow_checkpoint", "another step was paused", { run: { step: 3 } }],
  ["resume_failed", "the effect had not begun", { run: { effects: [] } }],
  ["resume_failed", "the run was not resumed", { run: { resumed: false } }],
  ["resume_failed", "only the budget grew", { run: { code: original.code, budget: { ...budget, drainMs: 60_000 } } }],
  ["lease_lost", "no lease was outlasted", { drill: passedCheck("leases") }],
  ["lease_lost", "no lease was held", { drill: { ...outlasting, checks: [{ code: "leases", status: "skipped" }] } }],
  ["version_drift", "the drill loaded other runs", { drill: { ...restoring, runIds: ["other"] } }],
  ["version_drift", "it was no dry resume", { drill: { ...restoring, kind: "live" } }],
  ...["unknown_effect", "worker_lost", "killed_instead", "slow_signal", "untracked_work", "coarse_checkpoints"].map(
    (code) => [code, "no drill can meet it", {}],
  ),
])("%s is not exercised if %s", ([code, , change]) => {
  expect(check(code, change)).toEqual(["not_exercised", "inconclusive"]);
});

test("an effect that is still longer than the drain's share fails, though the pause came near its end", () => {
  expect(check("leaked_effect", { run: { effects: [ship] } })).toEqual(["failed", "failed"]);
});

test("a larger share counts as a fix only of its own phase", () => {
  const run = { code: original.code, budget: { ...budget, checkpointMs: 9000 } };
  expect([check("slow_checkpoint", { run })[0], check("slow_drain", { run })[0]]).toEqual(["passed", "not_exercised"]);
});

test("version_drift goes by whether a dry resume loaded that run's checkpoint", () => {
  expect(check("version_drift", { drill: restoring })).toEqual(["passed", "passed"]);
  const refused = { ...restoring, status: "failed", checks: [{ code: "checkpoint_loads", status: "failed" }] };
  expect(check("version_drift", { drill: refused })).toEqual(["failed", "failed"]);
});
