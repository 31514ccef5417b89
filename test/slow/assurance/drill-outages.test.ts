/** What Pausepoint's own stalls and outages do to a drill. The tests share a server that each of them stops, so they run in turn. */
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { checkOf, failedChecks, reasonsOf, withDrills } from "@/test/support/drills";
import { sceneTest } from "@/test/support/scene";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();
const ROOMY = 60_000;

/** Each stalls its part for `ms`, and calls `meanwhile` once it has begun. */
const stalls = {
  async server({ pid }, ms, meanwhile) {
    process.kill(pid, "SIGSTOP");
    meanwhile();
    await setTimeout(ms);
    process.kill(pid, "SIGCONT");
  },
  async database({ database }, ms, meanwhile) {
    const locked = database.sql(
      `do $$ begin lock table runs in exclusive mode; perform pg_sleep(${ms / 1000}); end $$`,
    );
    const isAsleep = "select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()";
    await waitFor("the lock", async () => (await database.sql(isAsleep)).length > 0);
    meanwhile();
    await locked;
  },
};

const setBudget = ({ api, shipper }, shares) =>
  api.patch(`/agents/${shipper}`, { budget: { signalMs: ROOMY, drainMs: ROOMY, checkpointMs: ROOMY, ...shares } });

/** A live drill whose pause has been heard, and waits for an effect until `land` is called. */
async function drainingDrill(at) {
  const land = at.outside.stall("ship a");
  at.outside.stall("track a");
  const runId = await at.start("shipper", { parcel: "a" });
  await at.outside.reached("ship a");
  const id = await at.drills.start(at.shipper, "live");
  await at.until(runId, ({ pause }) => pause?.signalledAt);
  return { id, land };
}

async function expectNoBlame(at, agent) {
  await at.caughtUp();
  const trust = await at.drills.trust(agent);
  expect(trust.verdict).not.toBe("broken");
  expect(reasonsOf(trust)).not.toContain("overruns");
  expect(trust.figures.overruns).toBe(0);
}

test("a server that stalls for 2.5 s as the worker hears a drill's pause does not blame the worker", async ({
  scene,
}) => {
  const at = withDrills(scene);
  const worker = await at.worker();
  await setBudget(at, { signalMs: 1500 });
  at.outside.stall("track a");
  await at.start("shipper", { parcel: "a" });
  await at.outside.reached("track a");
  // The worker's first word on the pause must reach a server that has already stalled.
  worker.freeze();
  const id = await at.drills.start(at.shipper, "live");
  await at.drills.at(id, "pausing");
  await stalls.server(at.server, 2500, worker.thaw);

  const drill = await at.drills.ended(id);
  expect(drill).toMatchObject({
    status: "inconclusive",
    outages: expect.arrayContaining([expect.objectContaining({ cause: "stall" })]),
  });
  expect(checkOf(drill, "signal").message).toContain("Pausepoint's own server");
  await expectNoBlame(at, at.shipper);
  expect(await at.alertsOf(at.shipper)).toEqual([]);
  expect(at.outside.count("ship a")).toBe(1);
});

for (const part of ["server", "database"]) {
  test(`a short stall of the ${part} in the checkpoint is not the agent's fault`, async ({ scene }) => {
    const at = withDrills(scene);
    await at.worker();
    await setBudget(at, { checkpointMs: 900 });
    const { id, land } = await drainingDrill(at);
    await stalls[part](at.server, 1600, land);
    const drill = await at.drills.ended(id);
    expect(failedChecks(drill)).toEqual([]);
    expect(drill.summary).toContain("An outage happened during the drill. The server or its database stalled");
    expect(at.outside.count("ship a")).toBe(1);
  });
}

test("a stall that takes a pause past its whole budget is no overrun, in a drill or outside one", async ({ scene }) => {
  const at = withDrills(scene);
  await at.worker();
  await setBudget(at, { signalMs: 2000, drainMs: 4000, checkpointMs: 1000 });
  const landOther = at.outside.stall("ship b");
  const otherId = await at.start("shipper", { parcel: "b" }, { drill: "no" });
  const land = at.outside.stall("ship a");
  at.outside.stall("track a");
  const runId = await at.start("shipper", { parcel: "a" });
  await Promise.all([at.outside.reached("ship a"), at.outside.reached("ship b")]);
  const id = await at.drills.start(at.shipper, "live", { excludeLabels: [{ name: "drill", value: "no" }] });
  await at.until(runId, ({ pause }) => pause);
  await at.pause(otherId);
  await stalls.server(at.server, 7500, () => [land(), landOther()]);

  const { status, summary } = await at.drills.ended(id);
  expect(status, summary).toBe("inconclusive");
  expect((await at.until(otherId, "paused")).pause.totalMs).toBeGreaterThan(7000);
  await expectNoBlame(at, at.shipper);
  // The operator who pressed Pause is still told that it was late.
  expect(await at.alertsOf(at.shipper)).toMatchObject([{ kind: "pause_overdue", runIds: [otherId] }]);
});

test("an agent that is slow by more than the stall still fails its drill, and overruns", async ({ scene }) => {
  const at = withDrills(scene);
  await at.worker();
  await setBudget(at, { signalMs: 1000, drainMs: 500, checkpointMs: 1000 });
  const { id, land } = await drainingDrill(at);
  await stalls.server(at.server, 1200, () => {});
  const drill = await at.drills.ended(id);
  land();
  expect(failedChecks(drill)).toContain("drain");
  await at.caughtUp();
  expect(reasonsOf(await at.drills.trust(at.shipper))).toEqual(expect.arrayContaining(["drill_failed", "overruns"]));
  expect(await at.alertsOf(at.shipper)).toMatchObject([{ kind: "drill_failed" }]);
});

test("a stall does not come out of the time that a resume has", async ({ scene }) => {
  const at = withDrills(scene);
  const dawdler = at.agent("dawdler");
  await at.worker();
  await at.api.patch(`/agents/${dawdler}`, { resumeTimeoutMs: 1300 });
  at.outside.stall("think");
  await at.start("dawdler");
  await at.outside.reached("think");
  // The engine already makes allowance for the first moments after a start or a long outage.
  await setTimeout(1500);
  const goOn = at.outside.stall("dawdle");
  const id = await at.drills.start(dawdler, "live");
  await at.outside.reached("dawdle", 2);
  await stalls.server(at.server, 1500, () => {});
  goOn();
  expect(failedChecks(await at.drills.ended(id))).toEqual([]);
  expect((await at.api.get(`/failed-resumes?agent=${dawdler}`)).items).toEqual([]);
});

test("a lease that lapses because the server could not ask for its renewal does not break the agent", async ({
  scene,
}) => {
  const at = withDrills(scene);
  const locker = at.agent("locker");
  await at.worker({ LEASE_MS: "3000" });
  at.outside.stall("think");
  const id = await at.drills.start(locker, "synthetic", { outlastLeases: true });
  // Its first pause may come before the lease is taken. The one that outlasts the lease ends later.
  await waitFor("a pause that outlasts the lease", async () => {
    const { stage, holdIds } = await at.api.get(`/drills/${id}`);
    const hold = stage === "holding" && (await at.api.get(`/holds/${holdIds.at(-1)}`));
    return hold && Date.parse(hold.endsAt) - Date.parse(hold.createdAt) > 3 * ROOMY + 5000;
  });
  await stalls.server(at.server, 3500, () => {});
  expect(at.outside.isLocked()).toBe(false);

  const drill = await at.drills.ended(id);
  expect(drill.status).toBe("inconclusive");
  expect(checkOf(drill, "leases").message).toContain("Pausepoint's own server");
  await expectNoBlame(at, locker);
  expect(await at.alertsOf(locker)).toEqual([]);
});

test("a drill says that the server was killed in it, and a schedule that it was down when due", async ({ scene }) => {
  const at = withDrills(scene);
  const { drills, api, server, payer, shipper } = at;
  await at.worker();
  const [track, think] = [at.outside.stall("track sample"), at.outside.stall("think drill")];
  const land = at.outside.stall("ship sample");
  const id = await drills.start(shipper, "synthetic");
  await drills.at(id, "pausing");
  land();
  await drills.at(id, "finishing");
  // Two times pass while it is down, a second apart, and the next is most of a minute later.
  const first = new Date(Date.now() + 3000);
  const cron = `${first.getUTCSeconds()},${(first.getUTCSeconds() + 1) % 60} * * * * *`;
  const schedule = await api.post("/drill-schedules", { agent: payer, holdMs: 0, cadence: { every: "cron", cron } });
  await server.kill();
  await setTimeout(first.getTime() + 6000 - Date.now());
  await server.restart();
  track();

  const cut = await drills.ended(id);
  expect(cut.status).toBe("passed");
  expect(cut.summary).toMatch(/An outage happened during the drill\. No server was running for \d/);
  expect(cut.outages[0].cause).toBe("down");
  expect([at.outside.count("ship sample"), at.outside.count("bill sample")]).toEqual([1, 1]);

  const [late, missed] = (await api.get(`/drills?scheduleId=${schedule.id}`)).items;
  await api.patch(`/drill-schedules/${schedule.id}`, { suspended: true });
  expect(missed).toMatchObject({ status: "missed", delay: { cause: "outage" } });
  expect(missed.summary).toMatch(/because no server was running/);
  await drills.at(late.id, "finishing");
  think();
  expect(await drills.ended(late.id)).toMatchObject({
    status: "passed",
    delay: { cause: "outage" },
    summary: expect.stringMatching(/It started .* late, because no server was running/),
  });
});

test("a drill that one replica judges does not blame the agent for another's freeze", async ({ scene }) => {
  const at = withDrills(scene);
  const { database, token } = at.server;
  const replica = await startServer({ database, env: { PAUSEPOINT_ADMIN_TOKEN: token } });
  try {
    await at.worker({ PAUSEPOINT_URL: replica.url });
    await setBudget(at, { signalMs: 2000, drainMs: 2500, checkpointMs: 1000 });
    const { id, land } = await drainingDrill(at);
    await stalls.server(replica, 6000, land);
    expect((await at.drills.ended(id)).status).toBe("inconclusive");
    await expectNoBlame(at, at.shipper);
  } finally {
    await replica.stop();
  }
});
