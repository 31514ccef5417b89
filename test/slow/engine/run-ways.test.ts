/**
 * Brings a run into every state, under every kind of hold, and tries every command. One that `waysOfRun` refuses must be
 * refused in the same words. One that it offers must work, and offered ways alone must then lead to the run's end.
 */
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { blockerCodes } from "@/lib/contract/engine/runs";
import { block } from "@/lib/domain/engine/run/blockers";
import { revoke } from "@/lib/domain/engine/run/ownership";
import { blockAsRestored } from "@/lib/domain/engine/run/restore";
import { adviceFor } from "@/lib/domain/engine/ways/advice";
import { isOverForGood, rewindTargetOf, runCommands } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { rejectEffect, resolveEffect } from "@/lib/services/engine/effects/decide";
import { listEffects } from "@/lib/services/engine/effects/read";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { beginSync } from "@/lib/services/engine/holds/sync";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { abortEffects } from "@/lib/services/engine/runs/abort";
import { acceptRestore } from "@/lib/services/engine/runs/accept-restore";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { eraseRun } from "@/lib/services/engine/runs/erase";
import { killRun, killRuns } from "@/lib/services/engine/runs/kill";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { retryRun } from "@/lib/services/engine/runs/retry";
import { rewindRun } from "@/lib/services/engine/runs/rewind";
import { settleDueRunsJob } from "@/lib/services/engine/runs/settle-due";
import { lockRun } from "@/lib/services/engine/transaction/lock-one-run";
import { transact } from "@/lib/services/engine/transaction/transact";
import { runStatuses } from "@/sdk/src/protocol";
import { advanceClock } from "@/test/support/clock";
import { intent, stopped } from "@/test/support/simulation/engine";
import { AGENT, openStage } from "./ways-stage";

let stage = null;
let ann = null;
beforeAll(async () => {
  stage = await openStage();
  ann = stage.ann;
});
afterAll(() => stage.db.close());

const reason = "A test";
const settleDue = settleDueRunsJob(200);
const change = (runId, rule) => transact(ann, "shared", async (unit) => rule(await lockRun(unit, runId)));
const loseWorker = (runId) => change(runId, (draft) => revoke(draft, "lost", "Its worker was lost."));
const effectsOf = async (runId, status) => (await listEffects(ann, { runId, status })).items;
const receive = (timeoutMs?) => ({ type: "wait", kind: "receive", key: "inbox", timeoutMs });
const broken = { name: "Error", message: "It broke" };

/** Does this to the run under a hold, which is then released. */
async function during(runId, action) {
  const { id } = await placeHold(ann, { scope: { runIds: [runId] } });
  await action();
  await releaseHold(ann, { holdId: id });
}

/** For a blocker that a job sets. */
const blockedAs = (code) => async (runId) => {
  await loseWorker(runId);
  await change(runId, (draft) => block(draft, { code, message: "Blocked." }));
};
const reportedAs = (code) => (runId) => stage.send(runId, { type: "blocked", code, message: "Blocked." });

async function joinChild(runId) {
  const { outcome } = await stage.send(runId, { type: "spawn", key: "spawn", agent: AGENT, input: "null" });
  await stage.claim();
  return { type: "wait", kind: "join", key: "join", childId: JSON.parse(outcome.value) };
}

/** Each takes a run that a worker has just begun. If the run's step then has a wait, `waits` has it. */
const waits = new Map();
const blockers = {
  effect_unknown: async (runId) => [await stage.send(runId, intent("pay")), await loseWorker(runId)],
  version_unsupported: blockedAs("version_unsupported"),
  journal_mismatch: reportedAs("journal_mismatch"),
  checkpoint_invalid: reportedAs("checkpoint_invalid"),
  lease_lost: reportedAs("lease_lost"),
  resume_failed: blockedAs("resume_failed"),
  write_refused: (runId) => stage.send(runId, { type: "wait", kind: "sleep", key: "no length" }),
  restored: (runId) => change(runId, (draft) => blockAsRestored(draft, "2026-01-01T00:00:00Z")),
};
const states = {
  ...blockers,
  "two blockers": async (runId) => [await blockers.effect_unknown(runId), await blockedAs("journal_mismatch")(runId)],
  queued: loseWorker,
  "in an effect": (runId) => stage.send(runId, intent("pay")),
  resuming: async (runId) => [await during(runId, () => stage.send(runId, stopped())), await stage.claim()],
  "at the gate": (runId) => during(runId, () => stage.work(runId)),
  "waiting for a message": (runId) => stage.work(runId, waits.set(runId, receive()).get(runId)),
  "looking in its inbox as a hold came": (runId) =>
    during(runId, () => stage.work(runId, waits.set(runId, receive(0)).get(runId))),
  asleep: (runId) =>
    stage.work(runId, waits.set(runId, { type: "wait", kind: "sleep", key: "nap", timeoutMs: 3_600_000 }).get(runId)),
  async "waiting for a child"(runId) {
    const join = waits.set(runId, await joinChild(runId)).get(runId);
    await loseWorker(join.childId);
    await stage.work(runId, join);
  },
  completed: (runId) => stage.work(runId),
  killed: (runId) => killRun(ann, { runId, reason }),
  failed: (runId) => stage.fail(runId, broken),
  erased: async (runId) => [await stage.fail(runId, broken), await eraseRun(ann, { runId, reason })],
  async "failed on a rejection"(runId) {
    await during(runId, async () => {
      await stage.work(runId);
      await rejectEffect(ann, { runId, effectId: (await effectsOf(runId, "held"))[0].id, reason });
    });
    await stage.claim();
    await stage.work(runId);
  },
  async "failed on its child"(runId) {
    const join = waits.set(runId, await joinChild(runId)).get(runId);
    await stage.fail(join.childId, broken);
    await stage.work(runId, join);
  },
};

const holds = {
  "no hold": () => {},
  "its own hold": (runId) => placeHold(ann, { scope: { runIds: [runId] } }),
  "a wider hold": () => placeHold(ann, { scope: { agent: AGENT } }),
  async "a drill's hold"(runId) {
    const hold = { scope: { runIds: [runId] }, reason, source: "drill", placedBy: ann.actor, endsAt: null };
    await beginSync(ann, await transact(ann, "exclusive", (unit) => insertHold(unit, hold)));
  },
  async "a hold on a ramp"(runId) {
    const { id } = await placeHold(ann, { scope: { runIds: [runId] } });
    await releaseHold(ann, { holdId: id, runsPerSecond: 0.001 });
  },
};

/** How to give each command, and what must be true straight afterwards. */
const commands = {
  pause: [({ id }) => placeHold(ann, { scope: { runIds: [id] } }), (run) => run.hasOwnHold],
  resume: [({ id, holdIds }) => resumeRuns(ann, { runIds: [id], holdIds }), (run) => run.holdIds.length === 0],
  advance: [
    async ({ id }) => [await advanceRun(ann, { runId: id }), await letWorkerWork(id)],
    // It has come to its effect, or else to a wait that was not on record before.
    (run, before) => run.heldEffects > 0 || run.stuckAt !== before.stuckAt,
  ],
  sendMessage: [({ id }) => sendMessage(ann, { runId: id, body: "Go on" }), (run) => run.stuckAt !== "message"],
  abortEffects: [({ id }) => abortEffects(ann, { runIds: [id] }), (run) => run.status === "blocked"],
  retry: [({ id }) => retryRun(ann, { runId: id }), hasFewerProblems],
  rewind: [
    (run) => {
      const checkpoint = { current: run.checkpoint, previous: run.checkpoint - 1, input: 0 }[rewindTargetOf(run)];
      return rewindRun(ann, { runId: run.id, checkpoint, acceptRepeats: true });
    },
    (run, before) => run.journalLength === 0 && (before.status === "paused" || hasFewerProblems(run, before)),
  ],
  acceptRestore: [({ id }) => acceptRestore(ann, { runIds: [id] }), hasFewerProblems],
  kill: [({ id }) => killRun(ann, { runId: id, reason }), (run) => run.status === "killed"],
};

function hasFewerProblems(run, before) {
  return before.status === "failed" ? run.status !== "failed" : run.blockers.length < before.blockers.length;
}

async function letWorkerWork(runId) {
  await stage.claim();
  const { run } = await stage.look(runId);
  if (run.workerId === null) return false;
  if (run.inFlight.length === 0) return stage.work(runId, waits.get(runId));
  const [{ id: operationId }] = await effectsOf(runId, "in_flight");
  return stage.send(runId, { type: "effect_ended", operationId, outcome: { value: "1" }, durationMs: 0 });
}

/** Does only what the run's page would offer, apart from Kill, until the run is over. Gives its last status. */
async function followOfferedWays(runId) {
  const taken = [];
  while (taken.length < 12) {
    const { run, ways } = await stage.look(runId);
    if (isOverForGood(run)) return run.status;
    const stuck = run.status === "blocked" || run.status === "failed";
    const wanted = ["resume", ...(stuck ? ["acceptRestore", "retry", "rewind"] : [])];
    const command = wanted.find((name) => isOffered(ways[name]));
    taken.push(command ?? run.status);
    if (command) await commands[command][0](run);
    else if (run.unknownEffects > 0)
      await resolveEffect(ann, { runId, effectId: (await effectsOf(runId, "unknown"))[0].id, happened: true });
    else if (run.failedOnChild) await followOfferedWays(run.failedOnChild.id);
    else if (!(await letWorkerWork(runId))) await endWait(run);
  }
  throw new Error(`The offered ways lead nowhere: ${taken.join(", ")}`);
}

async function endWait(run) {
  if (run.waitingFor === "message") await commands.sendMessage[0](run);
  else if (run.waitingFor === "child") await followOfferedWays(waits.get(run.id).childId);
  else await advanceClock(stage.db, "1 hour");
  await settleDue.run(ann);
}

async function reach(state, hold) {
  const idsOf = async (query) => (await queryRows(stage.db.orm, query)).map(({ id }) => id);
  const runIds = await idsOf(sql`select id from runs where finished_at is null`);
  if (runIds.length > 0) await killRuns(ann, { runIds, reason });
  for (const holdId of await idsOf(sql`select id from holds where released_at is null`))
    await releaseHold(ann, { holdId });
  const runId = await stage.start();
  await stage.claim();
  await states[state](runId);
  await holds[hold](runId);
  return stage.look(runId);
}

const seen = { statuses: new Set(), offered: new Set() };
const cases = Object.keys(states).flatMap((state) => Object.keys(holds).map((hold) => [state, hold]));

test.for(cases)("a run has ways out that work: %s, under %s", async ([state, hold]) => {
  const { run, ways } = await reach(state, hold);
  seen.statuses.add(run.status);
  if (state in blockers) expect(run.blockers.map(({ code }) => code)).toEqual([state]);
  if (run.status === "paused" || run.status === "failed") expect(adviceFor(run)).toBeTruthy();
  for (const name of runCommands.filter((each) => ways[each].is === "refused"))
    await expect(commands[name][0](run), name).rejects.toMatchObject({ code: "wrong_state", message: ways[name].why });
  expect(await followOfferedWays(run.id)).toBe({ killed: "killed", erased: "failed" }[state] ?? "completed");

  for (const name of runCommands.filter((each) => isOffered(ways[each]))) {
    seen.offered.add(name);
    // Resume has just been taken, and these two do not look at the kind of hold.
    if (["resume", "kill", "sendMessage"].includes(name) && hold !== "its own hold") continue;
    const [give, hasWorked] = commands[name];
    const { run: before } = await reach(state, hold);
    await give(before);
    expect(hasWorked((await stage.look(before.id)).run, before), name).toBe(true);
    expect(await followOfferedWays(before.id), name).toBe(name === "kill" ? "killed" : "completed");
  }
});

test("the walk has met every status, blocker and command", () => {
  expect([...seen.statuses].sort()).toEqual([...runStatuses].sort());
  expect(Object.keys(blockers).sort()).toEqual([...blockerCodes].sort());
  expect([...seen.offered].sort()).toEqual([...runCommands].sort());
});

test.for([
  ["failed on a rejection", "no hold", "retry", { status: "failed" }],
  ["failed on its child", "no hold", "retry", { status: "failed" }],
  ["at the gate", "its own hold", "advance", { status: "paused", heldEffects: 1 }],
  ["waiting for a message", "its own hold", "advance", { status: "paused", heldEffects: 0, stuckAt: "message" }],
  ["waiting for a child", "its own hold", "advance", { status: "paused", heldEffects: 0, stuckAt: "child" }],
])("%s, under %s: %s is not offered, and would lead back to the same state", async ([state, hold, name, same]) => {
  const { run, ways } = await reach(state, hold);
  expect(run).toMatchObject(same);
  expect(ways[name].is).toBe("futile");
  await commands[name][0](run);
  await letWorkerWork(run.id);
  expect((await stage.look(run.id)).run).toMatchObject(same);
});

test("a child that is held with its parent is sent to the parent, as the server would", async () => {
  const { run: parent } = await reach("waiting for a child", "its own hold");
  const { run, ways } = await stage.look(waits.get(parent.id).childId);
  expect([ways.resume.is, run.heldWithRunId]).toEqual(["refused", parent.id]);
  await expect(commands.resume[0](run)).rejects.toMatchObject({ code: "conflict" });
});

test("a held effect's run says how the agent last took a rejection", async () => {
  await reach("failed on a rejection", "no hold");
  expect((await reach("at the gate", "its own hold")).run.lastRejection).toBe("failed");
});
