import { expect, test } from "vitest";
import { budgetOf, settingsOf } from "@/lib/domain/engine/model/budget";
import { createDrill, optionsFor } from "./create";
import { concludeDryResume, planLoadRequests } from "./dry-resume";
import { concludePauseDrill } from "./pause-checks";
import { findRepeats } from "./repeats";
import { nextTransition, planRound } from "./state-machine";

const none = { seen: 0, repeatedIn: [] };
const timed = { requestedAt: 0, signalledAt: 10, drainedAt: 500, stoppedAt: 520, outcome: "clean" };
const resumed = { resumeStartedAt: 2000, resumeEndedAt: 2030, resumeOutcome: "succeeded" };

function scene({ now = 3000, stage = "resuming", pause = {}, run = {}, ...more } = {}) {
  const drill = {
    ...createDrill("drill", { agent: "a", kind: "live", options: optionsFor("live") }, 0),
    stages: [{ stage, at: 0 }],
    runIds: ["run"],
    rounds: [{ holdId: "hold", holdMs: 1000, hadEffect: true, hadLease: false }],
    tendedAt: now,
  };
  const evidence = {
    world: { now, holds: [], settingsOf: () => settingsOf(undefined, 30_000) },
    runs: [{ id: "run", agent: "a", finishedAt: null, blockers: [], ...run }],
    holds: [{ id: "hold", synced: true, releasedAt: null }],
    pauses: [{ runId: "run", agent: "a", budget: budgetOf(30_000), ...timed, ...resumed, ...pause }],
    leases: [],
    strayWrites: [],
    failedResumes: [],
    workers: [],
    doubtFacts: [],
    downtime: { outages: [], accountedUpTo: null },
    ...more,
  };
  return { drill, evidence };
}

function resultOf(given, repeats = none, how = {}) {
  const { drill, evidence } = scene(given);
  const { status, checks } = concludePauseDrill(drill, evidence, repeats, how);
  return [status, ...checks.filter((check) => check.status === "failed").map(({ code }) => code)].join(" ");
}

const blocked = (blocker) => ({ run: { blockers: [blocker] }, pause: { resumeOutcome: null } });

test.each([
  ["passed", {}],
  ["failed signal", { pause: { signalledAt: 1001, drainedAt: 1002, stoppedAt: 1003 } }],
  ["failed drain", { now: 31_000, pause: { drainedAt: null, stoppedAt: null, resumeOutcome: null } }],
  ["failed checkpoint", { pause: { stoppedAt: 5501 } }],
  ["failed no_leaks", { strayWrites: [{ leaked: true, runId: "run" }] }],
  ["failed checkpoint_intact progress", blocked({ code: "checkpoint_invalid" })],
  ["failed checkpoint_loads progress", blocked({ code: "checkpoint_invalid", reportedBy: "2/" })],
  ["failed checkpoint_loads progress", blocked({ code: "version_unsupported" })],
  ["failed progress", { failedResumes: [{ runId: "run", cause: "resume_failed" }] }],
  ["inconclusive", { pause: { outcome: "finished", resumeOutcome: null } }],
  ["inconclusive", { pause: { outcome: "worker_lost", drainedAt: null } }],
  ["inconclusive", { pauses: [] }],
])("a drill is %s, given %j", (expected, given) => {
  expect(resultOf(given)).toBe(expected);
});

test.each([
  ["passed", "effect.held", 100],
  ["failed gate", "operation.started", 101],
  ["inconclusive", "operation.started", 2000],
  ["inconclusive", "effect.held", 99],
])("a drill of an idle attached run is %s, given %s at %i", (expected, type, at) => {
  const given = {
    run: { session: {} },
    pause: { attached: true, idle: true, holdId: "hold", releasedAt: 2050, resumeOutcome: null },
    holds: [{ id: "hold", createdAt: 100, releasedAt: 2000 }],
    gateEvents: [{ type, runId: "run", at }],
  };
  expect(resultOf(given)).toBe(expected);
});

test("stopping a drill hides no failure", () => {
  const slow = { pause: { stoppedAt: 9000 } };
  expect(resultOf({}, none, { cutShort: "Stopped" })).toBe("inconclusive");
  expect(resultOf(slow, none, { cutShort: "Stopped" })).toBe("failed checkpoint");
});

const stalled = (...periods) => ({
  downtime: {
    outages: periods.map(([startedAt, endedAt]) => ({ cause: "stall", startedAt, endedAt, recoveredAt: endedAt })),
    accountedUpTo: null,
  },
});
const lateSignal = { now: 9000, pause: { signalledAt: 2600, drainedAt: 2700, stoppedAt: 2720 } };

test("the server's wait to place the hold is not a slow signal of the agent's", () => {
  const placedAt = (createdAt) => ({
    now: 9000,
    pause: { ...lateSignal.pause, holdId: "hold" },
    holds: [{ id: "hold", synced: true, releasedAt: null, createdAt }],
  });
  expect([resultOf(placedAt(2500)), resultOf(placedAt(10))]).toEqual(["inconclusive", "failed signal"]);
});

const aborted = { now: 40_000, pause: { outcome: "aborted", drainedAt: null, stoppedAt: 25_100 } };
const lapsed = {
  now: 9000,
  leases: [{ runId: "run", status: "lost", onPause: "renew", ttlMs: 2000 }],
  ...blocked({ code: "lease_lost" }),
};

test.each([
  ["inconclusive", "a stall explains the signal", { ...lateSignal, ...stalled([20, 2520]) }],
  ["inconclusive", "two stalls do", { ...lateSignal, ...stalled([0, 900], [1000, 1900]) }],
  ["failed signal", "the stall is too short", { ...lateSignal, ...stalled([20, 1020]) }],
  ["failed signal", "two servers noted that same stall", { ...lateSignal, ...stalled([20, 1020], [30, 1030]) }],
  ["failed signal", "the stall came afterwards", { ...lateSignal, ...stalled([3000, 8000]) }],
  [
    "inconclusive",
    "a stall explains the checkpoint",
    { now: 9000, pause: { stoppedAt: 8000 }, ...stalled([600, 7900]) },
  ],
  ["inconclusive", "a stall took the drain's time before an abort", { ...aborted, ...stalled([0, 4000]) }],
  ["inconclusive", "an operator aborted the drain early", { ...aborted, pause: { ...aborted.pause, stoppedAt: 3000 } }],
  ["failed drain no_leaks", "the drain had all its share", { ...aborted, ...stalled([0, 400]) }],
  ["inconclusive", "a lease could not be renewed", { ...lapsed, ...stalled([600, 3100]) }],
  ["failed leases progress", "a lease could have been renewed", { ...lapsed, ...stalled([600, 900]) }],
  ["passed", "the stall cost nothing", stalled([600, 1900])],
])("a drill is %s if %s", (expected, _why, given) => {
  expect(resultOf(given)).toBe(expected);
});

test("a drill does not end before an outage that has just happened during it is on record", () => {
  const moveGiven = (downtime) => nextTransition(...Object.values(scene({ now: 45_000, downtime })));
  expect(moveGiven({ outages: [], accountedUpTo: 2500 })).toBeUndefined();
  expect(moveGiven(stalled([2500, 30_500]).downtime)).toEqual({ to: "end" });
  expect(moveGiven(stalled([2500, 44_000]).downtime)).toMatchObject({ cutShort: expect.any(String), sparesRun: true });
});

test("a drill does not fail on time that the servers have yet to account for", () => {
  const moveGiven = (accountedUpTo) =>
    nextTransition(...Object.values(scene({ ...lateSignal, downtime: { outages: [], accountedUpTo } })));
  expect([moveGiven(10), moveGiven(8900)]).toEqual([undefined, { to: "end" }]);
});

test("an effect that begins again after it succeeded, or a message taken twice, is a repeat", () => {
  const event = (type, data = {}) => ({
    type,
    runId: "run",
    data: { operationId: "pay", kind: "effect", messageId: "m", ...data },
  });
  const repeats = (...events) => findRepeats(events).repeatedIn.length;
  const [started, received] = [event("operation.started"), event("message.received")];
  expect(repeats(started, event("operation.ended", { status: "succeeded" }), started)).toBe(1);
  expect(repeats(started, event("operation.ended", { status: "failed" }), started)).toBe(0);
  expect(repeats(received, received)).toBe(1);
  expect(repeats(received, event("checkpoint.saved"), received)).toBe(0);
  expect(resultOf({}, { seen: 1, repeatedIn: ["run"] })).toBe("failed no_repeats");
});

test.each(["working", "pausing", "holding", "resuming", "finishing"])("a drill does not stay %s for ever", (stage) => {
  const stuck = {
    stage,
    pause: { stoppedAt: null, resumeOutcome: null },
    run: { inFlight: [], waitingFor: null, workingSince: null },
  };
  const moveAt = (now) => nextTransition(...Object.values(scene({ ...stuck, now })));
  expect(moveAt(600)).toBeUndefined();
  expect(moveAt(700_000)).toEqual(expect.objectContaining({ to: stage === "holding" ? "resuming" : "end" }));
});

test("a live drill does not pass on a new call while its run still owes the journal an effect", () => {
  const owing = { pause: { replayOwed: true, step: 4 }, run: { step: 4 } };
  const moveGiven = (given) => nextTransition(...Object.values(scene(given)));
  expect(moveGiven(owing)).toBeUndefined();
  expect([moveGiven({ ...owing, now: 61_000 }), resultOf(owing)]).toEqual([{ to: "end" }, "inconclusive"]);

  const mismatched = {
    ...owing,
    pause: { ...owing.pause, resumeOutcome: "failed" },
    failedResumes: [{ runId: "run", cause: "journal_mismatch" }],
  };
  expect([moveGiven(mismatched), resultOf(mismatched)]).toEqual([{ to: "end" }, "failed replay progress"]);
  const replayed = { ...owing, pause: { step: 4, replayOwed: false } };
  expect([moveGiven(replayed), resultOf(replayed)]).toEqual([{ to: "end" }, "passed"]);
});

test("a drill's hold ends by itself, after its budget and its leases' lifetime", () => {
  const { drill, evidence } = scene({ now: 0, leases: [{ status: "held", ttlMs: 6000 }] });
  expect(planRound(drill, evidence)).toMatchObject({ holdMs: 1000, endsAt: 33_000 });
  const outlasting = { ...drill, options: { ...drill.options, outlastLeases: true } };
  expect(planRound(outlasting, evidence)).toMatchObject({ holdMs: 7000, endsAt: 39_000 });
});

test.each([
  [7500, "passed"],
  [900, "inconclusive"],
])("a drill that must outlast a lease of 6 s, and is let go after %i ms, is %s", (releasedAt, status) => {
  const { drill, evidence } = scene({ pause: { holdId: "hold", releasedAt } });
  const outlasting = {
    ...drill,
    options: { ...drill.options, outlastLeases: true },
    rounds: [{ holdId: "hold", holdMs: 7000, hadLease: true }],
  };
  expect(concludePauseDrill(outlasting, evidence, none, {}).status).toBe(status);
});

test("a dry resume asks each build once, and silence is never a pass", () => {
  const worker = (id, version, build, migratesFrom = []) => ({
    id,
    build,
    agents: [{ name: "a", version, migratesFrom, replays: [] }],
  });
  const run = { id: "run", agent: "a", version: 1, journalEffects: 0, workerId: null };
  const questions = planLoadRequests(
    "a",
    [run],
    [worker("x", 1, "old"), worker("y", 1, "old"), worker("z", 2, "new", [1])],
  );
  expect(questions.map(({ workerId }) => workerId)).toEqual(["y", "z"]);
  const statusOf = (...results) =>
    concludeDryResume(questions.map((each, n) => ({ ...each, result: results[n] }))).status;
  expect([
    statusOf("loaded", "loaded"),
    statusOf("loaded", null),
    statusOf("gone", "gone"),
    statusOf("damaged", null),
  ]).toEqual(["passed", "inconclusive", "inconclusive", "failed"]);
  expect(
    concludeDryResume(planLoadRequests("a", [{ ...run, journalEffects: 1 }], [worker("z", 2, "new", [1])])).status,
  ).toBe("failed");
});
