/** Drills that wait, are stopped, are taken over, are owed, or check a fix. */
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { startAlertReceiver } from "@/test/support/alert-receiver";
import { runCli } from "@/test/support/cli";
import { checkOf, failedChecks, reasonsOf, withDrills } from "@/test/support/drills";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

/** A synthetic drill of the shipper that has paused its first effect, and is letting its run go on. */
async function drillPastFirstPause({ drills, outside, shipper }) {
  const land = outside.stall("ship sample");
  const track = outside.stall("track sample");
  const id = await drills.start(shipper, "synthetic");
  await drills.at(id, "pausing");
  land();
  await drills.at(id, "finishing");
  return { id, track };
}

test("eleven drills take turns, and each gives its own result", async ({ scene }) => {
  const at = withDrills(scene);
  const agents = ["a", "b", "c", "d"].map((name) => `${at.agent(name)}.shipper`);
  await Promise.all(["a", "b", "c", "d"].map((name) => at.worker({ PREFIX: at.agent(name) })));
  const track = at.outside.stall("track sample");
  const ids = [];
  for (let n = 0; n < 11; n++) ids.push(await at.drills.start(agents[n % 4], "synthetic"));
  await at.drills.at(ids[10], "waiting");
  track();
  const ended = await Promise.all(ids.map(at.drills.ended));

  expect(ended.flatMap(failedChecks)).toEqual([]);
  for (const { summary } of ended) expect(summary).not.toContain("No server was running");
  expect([at.outside.count("ship sample"), at.outside.count("bill sample")]).toEqual([11, 11]);
  const begunAt = ({ stages }) => stages.find(({ stage }) => stage === "working").at;
  for (const [n, drill] of ended.slice(4).entries()) expect(begunAt(drill) >= ended[n].finishedAt).toBe(true);
});

test.concurrent("a synthetic drill that is stopped during an effect drains it, even under overrun: abort", async ({
  scene,
}) => {
  const at = withDrills(scene);
  const { drills, api, outside, shipper } = at;
  await at.worker();
  const { id, track } = await drillPastFirstPause(at);
  const bill = outside.stall("bill sample");
  track();
  await outside.reached("bill sample");
  await api.patch(`/agents/${shipper}`, {
    overrun: "abort",
    budget: { signalMs: 2000, drainMs: 1000, checkpointMs: 60_000 },
  });

  expect(await api.post(`/drills/${id}/stop`)).toMatchObject({ status: "running", stage: "draining" });
  await setTimeout(3000);
  const { runIds, stage } = await api.post(`/drills/${id}/stop`);
  expect([stage, (await at.run(runIds[0])).status]).toEqual(["draining", "pausing"]);
  bill();

  const drill = await drills.ended(id);
  expect(checkOf(drill, "no_leaks").status).toBe("passed");
  expect(failedChecks(drill)).toEqual(["drain"]);
  expect((await at.effects(runIds[0])).map(({ status }) => status)).toEqual(["succeeded", "succeeded"]);
  expect(outside.count("bill sample")).toBe(1);
  await at.caughtUp();
  expect(reasonsOf(await drills.trust(shipper))).not.toContain("leaks");
  for (const holdId of drill.holdIds) expect((await api.get(`/holds/${holdId}`)).releasedAt).not.toBeNull();
});

/** A drill of an agent with `overrun: "abort"`, whose pause is past the drain's share with an effect in flight. */
async function drillPastItsDrain(at, kind) {
  await at.worker();
  const budget = { signalMs: 500, drainMs: 500, checkpointMs: 60_000 };
  await at.api.patch(`/agents/${at.shipper}`, { overrun: "abort", budget });
  const land = at.outside.stall("ship sample");
  if (kind === "live") {
    await at.start("shipper", { parcel: "sample" });
    await at.outside.reached("ship sample");
  }
  const id = await at.drills.start(at.shipper, kind);
  const [runId] = (await at.drills.at(id, "pausing")).runIds;
  await setTimeout(3000);
  expect(await at.effects(runId)).toMatchObject([{ status: "in_flight" }]);
  return { id, runId, land };
}

for (const kind of ["live", "synthetic"]) {
  test.concurrent(`a ${kind} drill's pause aborts no effect, even under overrun: abort`, async ({ scene }) => {
    const at = withDrills(scene);
    const { id, runId, land } = await drillPastItsDrain(at, kind);
    land();
    expect(checkOf(await at.drills.ended(id), "no_leaks").status).toBe("passed");
    await at.until(runId, "completed");
    expect(at.outside.count("ship sample")).toBe(1);
  });
}

test.concurrent("overrun: abort applies once a real hold covers a run that a drill is pausing", async ({ scene }) => {
  const at = withDrills(scene);
  const { runId, land } = await drillPastItsDrain(at, "live");
  await at.pause(runId);
  await at.until(runId, ({ pause }) => pause?.outcome === "aborted");
  land();
});

test.concurrent("a drill that is stopped in its own pause kills its run only after the drain", async ({ scene }) => {
  const at = withDrills(scene);
  await at.worker();
  const land = at.outside.stall("ship sample");
  const id = await at.drills.start(at.shipper, "synthetic");
  await at.drills.at(id, "pausing");
  expect((await at.api.post(`/drills/${id}/stop`)).stage).toBe("draining");
  land();
  const drill = await at.drills.ended(id);
  expect(drill).toMatchObject({ status: "inconclusive", summary: expect.stringContaining("stopped it") });
  expect(await at.run(drill.runIds[0])).toMatchObject({ status: "killed", doubts: [] });
  expect(at.outside.names()).toEqual(["ship sample"]);
});

test.concurrent("whoever changes the end of a drill's hold takes it over", async ({ scene }) => {
  const at = withDrills(scene);
  const { drills, api, outside } = at;
  await at.worker();
  const land = outside.stall("ship sample");
  const id = await drills.start(at.shipper, "synthetic");
  const { holdIds, runIds } = await drills.at(id, "pausing");
  const hold = `/holds/${holdIds[0]}`;
  expect((await api.patch(hold, { reason: "Only a note" })).source).toBe("drill");
  expect(await api.patch(hold, { endsAt: null })).toMatchObject({ source: "api", endsAt: null });
  expect(await api.get(`/drills/${id}`)).toMatchObject({
    status: "inconclusive",
    summary: expect.stringContaining("took its hold over"),
  });
  land();
  await at.until(runIds[0], "paused");
  await api.post(`/drills/${id}/stop`);
  await setTimeout(2000);
  expect(await at.run(runIds[0])).toMatchObject({ status: "paused", heldByDrill: false });
  expect(outside.names()).toEqual(["ship sample"]);
  await api.post(`${hold}/release`);
  await at.until(runIds[0], "completed");
});

test.concurrent("a drill whose stop was in doubt does not pass", async ({ scene }) => {
  const at = withDrills(scene);
  await at.worker();
  at.outside.resetOnce("tip");
  at.outside.stall("think");
  await at.start("tipper");
  await at.outside.reached("think");
  expect(await at.drills.run(at.agent("tipper"), "live")).toMatchObject({
    status: "inconclusive",
    summary: expect.stringContaining('nobody knew whether "tip" had happened'),
  });
  expect(at.outside.count("tip")).toBe(1);
});

/** About two weeks from today, so that no real due time comes near a test. */
const monthly = (time = "03:00") => ({ every: "month", day: ((new Date().getUTCDate() + 13) % 28) + 1, time });
const makeDue = ({ server }, { id }, ago = "10 minutes") =>
  server.database.sql(`update drill_schedules set next_due_at = now() - interval '${ago}' where id = '${id}'`);
const drillsOf = async ({ api }, { id }) => (await api.get(`/drills?scheduleId=${id}`)).items;
const waitingFor = ({ api }, { agent }, cause) =>
  waitFor(`the schedule to wait for ${cause}`, async () => {
    return (await api.get(`/drill-schedules?agent=${agent}`)).items[0].delayedBy === cause;
  });

test.concurrent("a drill that is due and waiting runs though its schedule's times are edited", async ({ scene }) => {
  const at = withDrills(scene);
  await at.worker();
  const hold = await at.api.post("/holds", { scope: { agent: at.shipper } });
  const schedule = await at.api.post("/drill-schedules", { agent: at.shipper, cadence: monthly() });
  await makeDue(at, schedule);
  await waitingFor(at, schedule, "hold");
  const edited = await at.api.patch(`/drill-schedules/${schedule.id}`, { cadence: monthly("04:00") });
  expect(Date.parse(edited.nextTimes[0])).toBeLessThan(Date.now());
  await at.api.post(`/holds/${hold.id}/release`);
  await at.outside.reached("bill sample");
  expect(await drillsOf(at, schedule)).toMatchObject([{ delay: { cause: "hold" } }]);
});

test.concurrent("a scheduled drill that finds no worker is tried again when one is back", async ({ scene }) => {
  const at = withDrills(scene);
  await (await at.worker()).stop();
  const schedule = await at.api.post("/drill-schedules", { agent: at.shipper, cadence: monthly() });
  await makeDue(at, schedule);
  const { id } = await waitFor("the first attempt", async () => (await drillsOf(at, schedule))[0]);
  // It would otherwise wait 30 s for a worker.
  await at.server.database.sql(`update drills set stages = '[{"stage": "starting", "at": 0}]' where id = '${id}'`);
  expect(await at.drills.ended(id)).toMatchObject({ status: "inconclusive", retryAt: expect.any(String) });
  await waitingFor(at, schedule, "no_worker");
  await at.worker();
  await at.outside.reached("bill sample");
  expect((await drillsOf(at, schedule)).map(({ attempt }) => attempt)).toEqual([2, 1]);
});

test("a proof about to lapse, a long wait and a last vain attempt reach those who asked about drills", async ({
  scene,
}) => {
  const at = withDrills(scene);
  const { api, server, shipper } = at;
  const receiver = await startAlertReceiver();
  await api.post("/alert-destinations", {
    name: "drills",
    kind: "webhook",
    url: receiver.url,
    alertKinds: ["drill_failed"],
  });
  await at.worker();
  const { id, track } = await drillPastFirstPause(at);
  track();
  expect((await at.drills.ended(id)).status).toBe("passed");
  await at.caughtUp();
  await server.database.sql(`update drills set finished_at = now() - interval '33 days' where id = '${id}'`);
  await receiver.received((body) =>
    JSON.stringify(body).includes(`The proof that ${shipper} can be paused lapses in 1 d`),
  );
  receiver.close();

  await api.post("/holds", { scope: { agent: at.payer } });
  await makeDue(at, await api.post("/drill-schedules", { agent: at.payer, cadence: monthly() }), "25 hours");
  const vain = await api.post("/drill-schedules", { agent: at.agent("undeclared"), cadence: monthly() });
  await server.database.sql(
    `update drill_schedules set owed = '{"dueAt": ${Date.now()}, "attempt": 5}' where id = '${vain.id}'`,
  );
  for (const agent of [at.payer, vain.agent])
    await waitFor(`an alert about ${agent}`, async () => (await at.alertsOf(agent)).length === 1);
  expect(await at.alertsOf(shipper)).toMatchObject([{ count: 1 }]);
});

test("Check the fix passes a finding only if it met it, on the same input and on other code", async ({ scene }) => {
  const at = withDrills(scene);
  const { api, outside, shipper, drills } = at;
  const old = await at.worker({ BUILD: "old" });
  const budget = { signalMs: 60_000, drainMs: 2000, checkpointMs: 60_000 };
  await api.patch(`/agents/${shipper}`, { budget });

  async function slowPause(parcel) {
    const land = outside.stall(`ship ${parcel}`);
    const runId = await at.start("shipper", { parcel });
    await outside.reached(`ship ${parcel}`);
    const hold = await at.pause(runId);
    await at.until(runId, ({ pause }) => pause?.signalledAt);
    await setTimeout(2200);
    land();
    await at.until(runId, "paused");
    await at.client.resume(hold.id);
    await at.until(runId, "completed");
    return hold.id;
  }
  async function check(holdId) {
    const land = outside.stall("ship sample");
    const [{ drillId }] = (
      await api.post(`/holds/${holdId}/review/checks`, { agent: shipper, kind: "synthetic", holdMs: 0 })
    ).checks;
    await drills.at(drillId, "pausing");
    land();
    await drills.ended(drillId);
    return (await api.get(`/holds/${holdId}/review`)).checks[0];
  }
  const unmet = (words) => ({
    status: "inconclusive",
    drillStatus: "passed",
    findings: [{ code: "slow_drain", result: "not_exercised", message: expect.stringContaining(words) }],
  });

  const [onBulky, onSample] = await Promise.all([slowPause("bulky"), slowPause("sample")]);
  // The first judgement cannot be stored, as on a full disk, and the review is read all the same.
  const { sql } = at.server.database;
  await sql("create function refuse() returns trigger language plpgsql as $$ begin raise disk_full; end $$");
  await sql("create trigger refuse before update on review_checks for each row execute function refuse()");
  expect(await check(onBulky)).toMatchObject(unmet("another input"));
  await sql("drop function refuse cascade");
  expect(await check(onSample)).toMatchObject(unmet("no fix to try"));
  await old.stop();
  await at.worker({ BUILD: "mended" });
  expect(await check(onBulky)).toMatchObject(unmet("another input"));
  expect(await check(onSample)).toMatchObject({ status: "passed", findings: [{ result: "passed" }] });

  const cli = await runCli(["review", onBulky], { PAUSEPOINT_URL: at.server.url, PAUSEPOINT_TOKEN: at.server.token });
  await cli.waitForOutput(/Not exercised\s+Slow drain\s+The drill ran on another input/);
});
