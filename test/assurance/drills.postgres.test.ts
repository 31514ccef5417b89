import { expect } from "vitest";
import { checkOf, failedChecks, reasonsOf, withDrills } from "@/test/support/drills";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";
import { startProxy } from "@/test/support/worker-proxy";

const test = sceneTest();

/** A real run that has done its effect, and stays in its last call. */
async function runPastEffect({ outside, start }, tag, labels?) {
  outside.stall(`confirm ${tag}`);
  const id = await start("payer", { tag }, labels);
  await outside.reached(`confirm ${tag}`);
  return id;
}

test("a synthetic drill pauses a call, then an effect, resumes elsewhere and sees its run finish", async ({
  scene,
}) => {
  const { drills, payer, worker, outside, api } = withDrills(scene);
  await Promise.all([worker(), worker()]);
  const [think, write] = [outside.stall("think drill"), outside.stall("write drill in a drill")];
  const id = await drills.start(payer, "synthetic");
  await drills.at(id, "finishing");
  think();
  await drills.at(id, "pausing");
  write();

  const drill = await drills.ended(id);
  expect(drill).toMatchObject({ status: "passed", version: 1 });
  expect(drill.checks.filter(({ status }) => status !== "passed").map(({ code }) => code)).toEqual(["leases"]);
  expect(checkOf(drill, "drain")).toMatchObject({ value: expect.any(Number), limit: 60_000, unit: "ms" });
  expect(outside.count("write drill in a drill")).toBe(1);
  const owners = (await scene.events(drill.runIds[0], "run.assigned")).map(({ data }) => data.workerId);
  expect(new Set(owners).size).toBe(2);
  for (const holdId of drill.holdIds)
    expect(await api.get(`/holds/${holdId}`)).toMatchObject({ source: "drill", releasedAt: expect.any(String) });
});

test("a live drill keeps to its sample, leaves out labels, and never lifts another hold", async ({ scene }) => {
  const at = withDrills(scene);
  const { drills, payer, outside, api } = at;
  await at.worker();
  const vip = await runPastEffect(at, "vip", { tier: "vip" });
  const plain = [await runPastEffect(at, "a"), await runPastEffect(at, "b")];
  const options = { sampleSize: 1, excludeLabels: [{ name: "tier", value: "vip" }] };

  const passed = await drills.run(payer, "live", options);
  expect(passed.status).toBe("passed");
  expect(plain).toEqual(expect.arrayContaining(passed.runIds));
  expect(passed.runIds).toHaveLength(1);
  expect([outside.count("write a for real"), outside.count("write b for real")]).toEqual([1, 1]);
  expect((await scene.run(vip)).pause).toBeNull();

  const id = await drills.start(payer, "live", { ...options, sampleSize: 5, holdMs: 600_000 });
  expect((await drills.at(id, "holding")).runIds.toSorted()).toEqual(plain.toSorted());
  expect((await scene.run(plain[0])).heldByDrill).toBe(true);
  const theirs = await scene.pause(plain[0]);
  expect((await scene.run(plain[0])).heldByDrill).toBe(false);
  expect((await drills.ended(id)).status).toBe("inconclusive");
  await scene.until(plain[1], "running");
  expect(await scene.run(plain[0])).toMatchObject({ status: "paused", holdIds: [theirs.id] });

  await api.post("/holds", { scope: { agent: payer } });
  for (const kind of ["live", "synthetic"])
    expect(await drills.run(payer, kind)).toMatchObject({ status: "inconclusive", runIds: [], holdIds: [] });
});

test("a drill can be stopped, outlives its server, and fails on a lease that was lost", async ({ scene }) => {
  const { drills, worker, outside, api, server } = withDrills(scene);
  await worker();
  const locker = scene.agent("locker");
  outside.stall("think");
  const stoppedId = await drills.start(locker, "synthetic", { holdMs: 600_000 });
  await drills.at(stoppedId, "holding");
  await api.post(`/drills/${stoppedId}/stop`);
  const stopped = await drills.ended(stoppedId);
  expect(stopped.status).toBe("inconclusive");
  expect(await api.get(`/holds/${stopped.holdIds[0]}`)).toMatchObject({ releasedAt: expect.any(String) });
  expect((await scene.run(stopped.runIds[0])).status).toBe("killed");
  await waitFor("the lock to be released", () => !outside.isLocked());

  const id = await drills.start(locker, "synthetic", { outlastLeases: true });
  const holding = await waitFor("a pause that outlasts the lease", async () => {
    const { stage, holdIds } = await api.get(`/drills/${id}`);
    const hold = stage === "holding" && (await api.get(`/holds/${holdIds.at(-1)}`));
    return hold && Date.parse(hold.endsAt) - Date.parse(hold.createdAt) > 4 * 60_000 && hold;
  });
  await server.kill();
  await server.restart();
  outside.stealLock();
  await api.post(`/holds/${holding.id}/release`);
  expect(failedChecks(await drills.ended(id))).toContain("leases");
});

test("a drill that is stopped before a silent worker reports still has a pause on record for each run", async ({
  scene,
}) => {
  const at = withDrills(scene);
  const worker = await at.worker();
  // A hold on this many is left to their worker's reports at first.
  const runIds = await Promise.all(Array.from({ length: 25 }, (_, tag) => runPastEffect(at, `${tag}`)));
  worker.freeze();
  const id = await at.drills.start(at.payer, "live", { sampleSize: 25 });
  await at.drills.at(id, "pausing");
  const { holdIds } = await at.api.post(`/drills/${id}/stop`);
  const pauses = await Promise.all(runIds.map(async (runId) => (await scene.run(runId)).pause));
  worker.thaw();
  expect(pauses.map((pause) => pause?.holdId)).toEqual(runIds.map(() => holdIds[0]));
});

test("a new version is given a dry resume, which runs no step and finds a bad migration", async ({ scene }) => {
  const at = withDrills(scene);
  const { drills, payer, outside, api } = at;
  const old = await at.worker();
  outside.stall("think a");
  const runId = await scene.start("payer", { tag: "a" });
  await outside.reached("think a");
  await scene.paused(runId);
  expect(await drills.run(payer, "restore")).toMatchObject({ status: "passed", runIds: [runId] });
  const before = await scene.run(runId);

  await at.worker({ VERSION: "2", MIGRATION: "broken" });
  const deploy = await waitFor("a drill of the new version", async () =>
    (await api.get(`/drills?agent=${payer}`)).items.find(
      ({ trigger, finishedAt }) => trigger === "deploy" && finishedAt,
    ),
  );
  expect(failedChecks(deploy)).toEqual(["checkpoint_loads"]);
  expect(checkOf(deploy, "checkpoint_loads")).toMatchObject({
    message: expect.stringContaining("this migration has a bug"),
    advice: expect.stringContaining("migration"),
    runIds: [runId],
  });
  await old.stop();
  expect(await scene.run(runId)).toEqual(before);
  expect(outside.names()).toEqual(["think a"]);
  expect((await drills.trust(payer)).verdict).toBe("broken");
});

test("a dry resume passes although the worker's requests are dropped", async ({ scene, onTestFinished }) => {
  const at = withDrills(scene);
  const proxy = await startProxy(scene.server.url);
  onTestFinished(proxy.close);
  await at.worker({ PAUSEPOINT_URL: proxy.url });
  await runPastEffect(at, "a");
  proxy.faults.dropsNext = [/^GET .*restore-checks/, /^POST .*restore-checks/];
  expect((await at.drills.run(at.payer, "restore")).status).toBe("passed");
  expect(proxy.faults.dropsNext).toEqual([]);
});

test("a broken agent is trusted again only once it is resolved and a drill has passed", async ({ scene }) => {
  const at = withDrills(scene);
  const { drills, payer, api } = at;
  await api.patch("/fleet", { targetMs: 180_000 });
  const first = await at.worker();
  expect(await drills.trust(payer)).toMatchObject({ verdict: "unproven" });
  const runId = await runPastEffect(at, "a");
  const resume = await scene.paused(runId);
  await first.stop();
  const renamed = await at.worker({ EFFECT_KEY: "renamed" });
  await resume();
  await scene.blocked(runId, "journal_mismatch");
  expect(reasonsOf(await drills.trust(payer))).toEqual([
    "runs_blocked",
    "resume_unresolved",
    "resume_failed",
    "never_drilled",
  ]);

  await renamed.stop();
  await at.worker();
  await api.post(`/runs/${runId}/retry`, { reason: "Rolled back" });
  await scene.until(runId, "running");
  const [failure] = (await api.get(`/failed-resumes?agent=${payer}`)).items;
  await api.post(`/failed-resumes/${failure.id}/resolve`, { reason: "Put the key back" });
  expect((await api.send("POST", `/failed-resumes/${failure.id}/resolve`, { reason: "Again" })).status).toBe(409);
  expect((await drills.run(payer, "restore")).status).toBe("passed");
  expect((await drills.trust(payer)).verdict).toBe("broken");

  expect((await drills.run(payer, "live")).status).toBe("passed");
  await api.post(`/runs/${runId}/kill`, { reason: "Done" });
  const trust = await waitFor("the tally", async () => {
    const found = await drills.trust(payer);
    return found.figures.stops.kills === 1 && found;
  });
  expect(trust).toMatchObject({
    verdict: "trusted",
    figures: { resumes: { succeeded: 1, total: 2 }, stops: { total: 2 }, latency: { total: { count: 2 } } },
  });
  expect((await api.get(`/failed-resumes?agent=${payer}`)).items).toMatchObject([
    { runId, cause: "journal_mismatch", sequel: "resumed", resolution: "Put the key back", cleanResumesSince: 1 },
  ]);
});

test("with nothing to test a drill is inconclusive, and bad input is refused by name", async ({ scene }) => {
  const { drills, payer, worker, api } = withDrills(scene);
  await worker();
  const idle = await Promise.all([
    drills.run(payer, "live"),
    drills.run(payer, "restore"),
    drills.run(scene.agent("undeclared"), "synthetic"),
  ]);
  expect(idle.map(({ status }) => status)).toEqual(["inconclusive", "inconclusive", "inconclusive"]);

  const refusal = async (path, body) => {
    const answer = await api.send("POST", path, { agent: payer, ...body });
    return `${answer.status} ${answer.body.error.message}`;
  };
  const always = { weekdays: [0, 1, 2, 3, 4, 5, 6], from: "00:00", to: "00:00" };
  expect(await refusal("/drills", {})).toMatch(/^400 kind/);
  expect(await refusal("/drills", { kind: "live", sampleSize: 51 })).toMatch(/^400 sampleSize/);
  expect(await refusal("/drills", { kind: "live", agent: "nobody" })).toMatch(/^404 agent/);
  expect(await refusal("/drill-schedules", { timeZone: "Mars/Olympus" })).toMatch(/^400 timeZone: "Mars\/Olympus"/);
  expect(await refusal("/drill-schedules", { blackouts: [always] })).toMatch(/^400 blackouts/);
  for (const cron of ["0 0 30 2 *", "61 * * * *", "often", "2030-01-01T00:00:00"])
    expect(await refusal("/drill-schedules", { cadence: { every: "cron", cron } })).toContain(
      `400 cadence.cron: "${cron}"`,
    );
  expect(await api.post("/drill-schedules", { agent: payer })).toMatchObject({
    kind: "synthetic",
    cadence: { every: "month" },
  });
});

test("a forecast is no data at first, then follows the effect in flight and is kept with the pause", async ({
  scene,
}) => {
  const { payer, worker, outside, api } = withDrills(scene);
  await worker();
  const forecast = async () => (await api.post("/forecasts", { scopes: [{ agent: payer }] })).items[0];
  expect(await forecast()).toMatchObject({ expectedMs: 0 });
  const answer = outside.stall("write slow for real");
  const runId = await scene.start("payer", { tag: "slow" });
  await outside.reached("write slow for real");
  expect(await forecast()).toBeNull();

  for (const tag of ["a", "b", "c"]) await scene.result(await scene.start("payer", { tag }));
  await api.patch(`/agents/${payer}`, { budget: { signalMs: 1, drainMs: 1, checkpointMs: 1 } });
  expect(await waitFor("a forecast", forecast)).toMatchObject({ effectsInFlight: 1, overrun: "likely", budgetMs: 3 });
  await scene.pause(runId);
  answer();
  expect((await scene.until(runId, "paused")).pause.forecast).toEqual({
    expectedMs: expect.any(Number),
    upperMs: expect.any(Number),
  });
  await waitFor("it to be scored", async () => (await api.get(`/trust/${payer}`)).figures.forecasts.total === 1);
});
