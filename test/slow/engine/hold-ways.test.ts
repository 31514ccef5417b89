/** Brings a hold into every stage, takes each way that `waysOfHold` offers, and checks where it leads. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { holdStages, stageOf } from "@/lib/domain/engine/views/hold-words";
import { waysOfHold } from "@/lib/domain/engine/ways/hold-ways";
import { amendHold } from "@/lib/services/engine/holds/amend";
import { endNeedlessHolds } from "@/lib/services/engine/holds/end-needless";
import { placeHold } from "@/lib/services/engine/holds/place";
import { getHold } from "@/lib/services/engine/holds/read";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { releaseDueHolds } from "@/lib/services/engine/holds/release-due";
import { killRuns } from "@/lib/services/engine/runs/kill";
import { advanceClock } from "@/test/support/clock";
import { intent, stopped } from "@/test/support/simulation/engine";
import { openStage } from "./ways-stage";

let stage = null;
let ann = null;
beforeAll(async () => {
  stage = await openStage();
  ann = stage.ann;
});
afterAll(() => stage.db.close());

const pass = (interval) => advanceClock(stage.db, interval);
const stop = async (runIds) => {
  for (const runId of runIds) await stage.send(runId, stopped());
};

/** Each takes a new hold on three runs whose worker has not stopped them yet. The first has an effect in flight. */
const stages = {
  pausing: () => {},
  overdue: () => pass("1 minute"),
  async blocked({ runIds: [first, ...others], endEffect }) {
    await endEffect();
    await stage.send(first, { type: "blocked", code: "lease_lost", message: "Lost." });
    await stop(others);
  },
  "in doubt": ({ runIds }) => killRuns(ann, { runIds, reason: "Enough" }),
  late: async (held) => [await pass("1 minute"), await stages.paused(held)],
  paused: async ({ runIds, endEffect }) => [await endEffect(), await stop(runIds)],
  partial: (held) => stopAndRelease(held, { runIds: held.runIds.slice(0, 1) }),
  ramping: (held) => stopAndRelease(held, { runsPerSecond: 0.001 }),
  released: (held) => stopAndRelease(held, {}),
};

async function stopAndRelease(held, how) {
  await stages.paused(held);
  await releaseHold(ann, { holdId: held.holdId, ...how });
}

async function reach(name) {
  const runIds = [await stage.start(), await stage.start(), await stage.start()];
  await stage.claim();
  const { operationId } = await stage.send(runIds[0], intent("pay"));
  const endEffect = () =>
    stage.send(runIds[0], { type: "effect_ended", operationId, outcome: { value: "1" }, durationMs: 0 });
  const { id: holdId } = await placeHold(ann, { scope: { runIds } });
  await stages[name]({ holdId, runIds, endEffect });
  return getHold(ann, { holdId });
}

const holdsOn = ({ scope }) => Promise.all(scope.runIds.map(async (id) => (await stage.look(id)).run.holdIds.length));

async function expectEnded(hold) {
  expect((await getHold(ann, { holdId: hold.id })).releasedAt).not.toBeNull();
  expect(await holdsOn(hold)).toEqual([0, 0, 0]);
}

const commands = {
  async release(hold) {
    await releaseHold(ann, { holdId: hold.id });
    await expectEnded(hold);
  },
  async releaseSome(hold) {
    await releaseHold(ann, { holdId: hold.id, runIds: hold.scope.runIds.slice(2) });
    expect((await holdsOn(hold)).slice(1)).toEqual([1, 0]);
  },
  async ramp(hold) {
    await releaseHold(ann, { holdId: hold.id, runsPerSecond: 100 });
    await pass("1 second");
    await releaseDueHolds(ann);
    await expectEnded(hold);
  },
  async setEndTime(hold) {
    await amendHold(ann, { holdId: hold.id, endsAt: new Date(Date.parse(hold.createdAt) + 600_000).toISOString() });
    await pass("10 minutes");
    await releaseDueHolds(ann);
    await expectEnded(hold);
  },
  async pauseAgain(hold) {
    await placeHold(ann, { scope: hold.scope });
    await endNeedlessHolds(ann);
    expect(await holdsOn(hold)).toEqual([1, 1, 1]);
  },
};

test.for(holdStages)("a hold has ways out that work: %s", async (name) => {
  const first = await reach(name);
  expect(stageOf(first)).toBe(name);
  const ways = Object.entries(waysOfHold(first));
  expect(ways.some(([, way]) => way.is === "offered")).toBe(true);
  for (const [command, way] of ways) {
    if (way.is === "offered") await commands[command](await reach(name));
    if (way.is === "refused") await expect(commands[command](first)).rejects.toMatchObject({ code: "wrong_state" });
  }
});
