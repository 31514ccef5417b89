import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { queryRows } from "@/db/database";
import { warnOfCutRamp } from "@/lib/domain/engine/ways/hold-ways";
import { resolveEffect } from "@/lib/services/engine/effects/decide";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { endNeedlessHolds } from "@/lib/services/engine/holds/end-needless";
import { insertHold } from "@/lib/services/engine/holds/insert";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { advanceRun } from "@/lib/services/engine/runs/advance";
import { eraseRun } from "@/lib/services/engine/runs/erase";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { getRun } from "@/lib/services/engine/runs/read";
import { resumeRuns } from "@/lib/services/engine/runs/resume";
import { retryRun } from "@/lib/services/engine/runs/retry";
import { startRun } from "@/lib/services/engine/runs/start";
import { transact } from "@/lib/services/engine/transaction/transact";
import { advanceClock } from "@/test/support/clock";
import { createDatabase, servicesOn } from "@/test/support/database";
import { serviceWorker } from "@/test/support/service-worker";
import { intent } from "@/test/support/simulation/engine";

let db = null;
let ann = null;
let worker = null;
const as = (kind, name) => ({ ...ann, actor: { kind, id: name, name, role: "admin" } });

beforeAll(async () => {
  db = await (await createDatabase()).open();
  ann = servicesOn(db);
  ann = as("user", "Ann");
  worker = await serviceWorker(as("token", "worker"), ["busy"]);
});
afterAll(() => db.close());

const start = async (agent = "idle") => (await startRun(ann, { agent })).id;
const press = (...runIds) => placeHold(ann, { scope: { runIds } });
const kill = (...runIds) => killRuns(ann, { runIds, reason: "Enough" });
const holdsOf = async (runId) => (await getRun(ann, { runId })).holdIds;

async function startWorking() {
  const runId = await start("busy");
  const { send } = (await worker.claim()).find(({ assignment }) => assignment.runId === runId);
  await send({ type: "checkpoint", cause: "init", state: "0", version: 1 });
  return { runId, send };
}

/** The hold once the job has had its chance to end it. */
async function later({ id }) {
  await advanceClock(db, "6 seconds");
  await endNeedlessHolds(ann);
  return getHold(ann, { holdId: id });
}

async function causeOfRelease({ id }) {
  const rows = await queryRows(db.orm, sql`select data from events where hold_id = ${id} and type = 'hold.released'`);
  return rows.map(({ data }) => data.cause);
}

describe("a hold on named runs", () => {
  test("ends by itself a moment after the last of them has, and says so", async () => {
    const [one, other] = [await start(), await start()];
    const hold = await press(one, other);
    await kill(one);
    expect((await later(hold)).releasedAt).toBeNull();
    await kill(other);
    await endNeedlessHolds(ann);
    expect((await getHold(ann, { holdId: hold.id })).releasedAt).toBeNull();
    expect(await later(hold)).toMatchObject({
      releasedBy: { kind: "system" },
      releaseReason: "It had no run left to hold.",
    });
    expect(await causeOfRelease(hold)).toEqual(["runs_finished"]);
  });

  test("ends although a run that was released from it goes on", async () => {
    const [freed, killed] = [await start(), await start()];
    const hold = await press(freed, killed);
    await releaseHold(ann, { holdId: hold.id, runIds: [freed] });
    await kill(killed);
    expect((await later(hold)).releasedAt).not.toBeNull();
  });

  test("stays for a child that outlives its parent", async () => {
    const { runId, send } = await startWorking();
    const { outcome } = await send({ type: "spawn", key: "child", agent: "idle", input: "null" });
    await send({ type: "done", result: "0" });
    const hold = await press(runId);
    expect((await later(hold)).releasedAt).toBeNull();
    await kill(JSON.parse(outcome.value));
    expect((await later(hold)).releasedAt).not.toBeNull();
  });

  test("stays for a failed run, which it holds on a retry, but not for one that is erased", async () => {
    async function failUnderHold() {
      const { runId, send } = await startWorking();
      const hold = await press(runId);
      await send({ type: "step_failed", error: { name: "Error", message: "No" }, escapedKeys: [] });
      expect((await later(hold)).releasedAt).toBeNull();
      return { runId, hold };
    }
    expect((await retryRun(ann, { runId: (await failUnderHold()).runId })).status).toBe("paused");
    const { runId, hold } = await failUnderHold();
    await eraseRun(ann, { runId, reason: "Private" });
    expect((await later(hold)).releasedAt).not.toBeNull();
  });

  test("stays while a killed run is in doubt, and ends once that is settled", async () => {
    const { runId, send } = await startWorking();
    const { operationId } = await send(intent("pay"));
    const hold = await press(runId);
    await kill(runId);
    expect(await later(hold)).toMatchObject({ releasedAt: null, inDoubt: 1 });
    await resolveEffect(ann, { runId, effectId: operationId, happened: false });
    expect((await later(hold)).releasedAt).not.toBeNull();
  });
});

test("a hold on an agent stays with no run to hold", async () => {
  expect((await later(await placeHold(ann, { scope: { agent: "absent" } }))).releasedAt).toBeNull();
});

describe("a second press of Pause", () => {
  test("gives the first hold, in whatever order the runs come, and takes away its end time", async () => {
    const [one, other] = [await start(), await start()];
    const first = await press(one, other);
    await amendHold(ann, { holdId: first.id, reason: "Looks wrong", endsAt: "2999-01-01T00:00:00Z" });
    expect(await press(other, one)).toMatchObject({ id: first.id, reason: "Looks wrong", endsAt: null });
    expect((await press(one)).id).not.toBe(first.id);
  });

  test("makes one hold when both presses arrive at once", async () => {
    const runId = await start();
    await Promise.all([press(runId), press(runId), press(runId)]);
    expect(await holdsOf(runId)).toHaveLength(1);
  });

  test("stops a run that is being advanced", async () => {
    const runId = await start();
    const { id } = await press(runId);
    expect((await advanceRun(ann, { runId })).advancing).toBe(true);
    await press(runId);
    expect(await getRun(ann, { runId })).toMatchObject({ status: "paused", advancing: false, holdIds: [id] });
  });

  test.for([
    ["partly released", (runIds) => ({ runIds: runIds.slice(0, 1) })],
    ["on a ramp", () => ({ runsPerSecond: 0.001 })],
  ])("replaces a hold that is %s, and holds every run", async ([, release]) => {
    const runIds = [await start(), await start(), await start()];
    const first = await placeHold(ann, { scope: { runIds }, reason: "Looks wrong" });
    await releaseHold(ann, { holdId: first.id, ...release(runIds) });
    await releaseDueHolds(ann);
    expect(await holdsOf(runIds[0])).toEqual([]);
    const second = await press(...runIds);
    expect(second).toMatchObject({ reason: "Looks wrong", counts: { paused: 3 } });
    await later(first);
    expect(await causeOfRelease(first)).toEqual(["replaced"]);
    for (const runId of runIds)
      expect(await getRun(ann, { runId })).toMatchObject({ status: "paused", holdIds: [second.id] });
  });

  test("keeps the earlier hold if the new one has begun to let runs go", async () => {
    const runIds = [await start(), await start()];
    const first = await press(...runIds);
    await releaseHold(ann, { holdId: first.id, runIds: [runIds[0]] });
    await releaseHold(ann, { holdId: (await press(...runIds)).id, runIds: [runIds[1]] });
    await later(first);
    expect(await holdsOf(runIds[1])).toEqual([first.id]);
  });

  test("is not undone by a resume that it overtook", async () => {
    const runId = await start();
    const { id } = await press(runId);
    const delayed = { ...ann, arrivedAt: performance.now() - 60_000 };
    await press(runId);
    await expect(releaseHold(delayed, { holdId: id })).rejects.toMatchObject({ code: "conflict" });
    await expect(resumeRuns(delayed, { runIds: [runId], holdIds: [id] })).rejects.toMatchObject({ code: "conflict" });
    expect(await holdsOf(runId)).toEqual([id]);
    await releaseHold(ann, { holdId: id });
    expect(await holdsOf(runId)).toEqual([]);
  });

  test("never leans on a drill's hold, a colleague's or a program's", async () => {
    const runId = await start();
    const scope = { runIds: [runId] };
    const drills = {
      scope,
      reason: null,
      source: "drill",
      placedBy: { kind: "user", id: "Ann", name: "Ann" },
      endsAt: null,
    };
    await transact(ann, "exclusive", (unit) => insertHold(unit, drills));
    await placeHold(as("user", "Bob"), { scope });
    const program = as("token", "deploy");
    await placeHold(program, { scope });
    await placeHold(program, { scope });
    await later(await press(runId));
    expect(await holdsOf(runId)).toHaveLength(5);
  });
});

describe("an end time that comes before a ramp's end", () => {
  async function rampUnderEndTime(more = {}) {
    const runIds = [await start(), await start(), await start()];
    const { id, createdAt } = await press(...runIds);
    const now = Date.parse(createdAt);
    await amendHold(ann, { holdId: id, endsAt: new Date(now + 300_000).toISOString() });
    const ramping = await releaseHold(ann, { holdId: id, runsPerSecond: 0.001, ...more });
    await releaseDueHolds(ann);
    await advanceClock(db, "301 seconds");
    await releaseDueHolds(ann);
    return { warning: warnOfCutRamp(ramping, ramping.runsPerSecond, now), hold: await getHold(ann, { holdId: id }) };
  }

  test("is foreseen, and goes on the record", async () => {
    const { warning, hold } = await rampUnderEndTime();
    expect(warning).toContain("about 2 runs at once");
    expect(hold.releaseReason).toContain("released the remaining 2 runs at once");
  });

  test("can be removed by the command that starts the ramp", async () => {
    const { warning, hold } = await rampUnderEndTime({ clearEndTime: true });
    expect(warning).toBeUndefined();
    expect(hold).toMatchObject({ endsAt: null, releasedAt: null, counts: { total: 2 } });
  });
});
