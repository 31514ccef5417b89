import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "vitest";
import { drillAgents, drillsClient, reasonsOf } from "@/test/support/drills";
import { pausepoint } from "@/test/support/operator-cli";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

function trustOf(scene, name: string) {
  const agent = scene.agent(name);
  const read = () => drillsClient(scene.api).trust(agent);
  const failures = async () => (await scene.api.get(`/failed-resumes?agent=${agent}`)).items;
  return {
    agent,
    read,
    failures,
    until: (what: string, matches: (trust) => unknown) =>
      waitFor(what, async () => {
        const trust = await read();
        return matches(trust) && trust;
      }),
  };
}

/** A worker of the payer, which has passed a drill. */
async function trusted(scene) {
  await scene.api.patch("/fleet", { targetMs: 180_000 });
  const worker = await scene.worker({}, drillAgents);
  const trust = trustOf(scene, "payer");
  const finish = scene.outside.stall("confirm drilled");
  const id = await scene.start("payer", { tag: "drilled" });
  await scene.outside.reached("confirm drilled");
  await drillsClient(scene.api).run(trust.agent, "live");
  finish();
  await scene.result(id);
  await trust.until("the agent to be trusted", ({ verdict }) => verdict === "trusted");
  return { worker, trust };
}

async function pausedAtThink(scene, name: string, input: object, think: string) {
  const answer = scene.outside.stall(think);
  const id = await scene.start(name, input);
  await scene.outside.reached(think);
  const resume = await scene.paused(id);
  answer();
  return { id, resume };
}

const unclean = ({ figures: { resumes } }) => resumes.total - resumes.succeeded;

describe.concurrent("a resume has failed, and the agent is broken", () => {
  test("after a deploy with no migration", async ({ scene, expect }) => {
    const { worker, trust } = await trusted(scene);
    const { id, resume } = await pausedAtThink(scene, "payer", { tag: "a" }, "think a");
    await worker.stop();
    await scene.worker({ VERSION: "2", MIGRATION: "none" }, drillAgents);
    await resume();

    expect((await scene.blocked(id, "version_unsupported")).pause.resumeOutcome).toBe("failed");
    const broken = await trust.until("the tally", unclean);
    expect([broken.verdict, unclean(broken)]).toEqual(["broken", 1]);
    expect(reasonsOf(broken).slice(0, 2)).toEqual(["runs_blocked", "resume_unresolved"]);
    await waitFor("the alert", async () =>
      (await scene.api.get("/alerts")).items.some(({ kind }) => kind === "resume_failed"),
    );

    await scene.worker({}, drillAgents);
    await scene.result(id);
    expect(await trust.failures()).toMatchObject([{ runId: id, cause: "version_unsupported", version: 1 }]);
    expect(scene.outside.count("write a for real")).toBe(1);
  });

  test("after a lease lapsed during the hold", async ({ scene, expect }) => {
    await scene.worker({ LEASE_MS: "9000" });
    const trust = trustOf(scene, "locker");
    const { id, resume } = await pausedAtThink(scene, "locker", { policy: "renew" }, "think");
    scene.outside.stealLock();
    await scene.blocked(id, "lease_lost");
    expect(await trust.failures()).toEqual([]);

    await resume();
    expect(await trust.until("the tally", unclean)).toMatchObject({
      verdict: "broken",
      figures: { resumes: { succeeded: 0, total: 1 } },
    });
    expect(await trust.failures()).toMatchObject([{ runId: id, cause: "lease_lost" }]);
  });

  test("when no worker comes for it, and the run goes on once one does", async ({ scene, expect }) => {
    const { worker, trust } = await trusted(scene);
    const { id, resume } = await pausedAtThink(scene, "payer", { tag: "a" }, "think a");
    await scene.api.patch(`/agents/${trust.agent}`, { resumeTimeoutMs: 1000 });
    await worker.stop();
    await resume();

    const broken = await trust.until("the tally", unclean);
    expect(broken.verdict).toBe("broken");
    expect(reasonsOf(broken).slice(0, 3)).toEqual(["no_worker", "runs_not_back", "resume_unresolved"]);
    await scene.api.patch(`/agents/${trust.agent}`, { resumeTimeoutMs: null });
    await scene.worker({}, drillAgents);
    await scene.result(id);
    expect(await trust.failures()).toMatchObject([{ runId: id, cause: "no_worker" }]);
    expect(scene.outside.count("write a for real")).toBe(1);
  });
});

test.concurrent("a run that waits behind a busy worker is not back, and has not failed", async ({ scene, expect }) => {
  await scene.worker({ CONCURRENCY: "1" });
  const trust = trustOf(scene, "versioned");
  const { id, resume } = await pausedAtThink(scene, "versioned", { to: 1, tag: "a" }, "thinka 0");
  const makeRoom = scene.outside.stall("thinkb 0");
  await scene.start("versioned", { to: 1, tag: "b" });
  await scene.outside.reached("thinkb 0");
  await scene.api.patch(`/agents/${trust.agent}`, { resumeTimeoutMs: 1000 });
  await resume();

  await trust.until("the run to be late", ({ reasons }) => reasons[0].code === "runs_not_back");
  // Nothing marks the moment at which a wrong failure would come: this outlasts the server's own time to start.
  await sleep(8000);
  await scene.api.patch(`/agents/${trust.agent}`, { resumeTimeoutMs: null });
  makeRoom();
  await scene.result(id);
  expect(await trust.failures()).toEqual([]);
  expect(reasonsOf(await trust.read())).not.toContain("runs_not_back");
});

describe.concurrent("an agent that has passed its drill is not trusted", () => {
  test("while no worker takes its runs", async ({ scene, expect }) => {
    const { worker, trust } = await trusted(scene);
    const { items } = await scene.api.get("/workers");
    const { id } = items.find(({ agents }) => agents.some(({ name }) => name === trust.agent));
    await scene.api.post(`/workers/${id}/drain`);
    expect((await trust.read()).reasons).toMatchObject([
      { code: "no_worker", message: expect.stringContaining("takes runs") },
    ]);

    await worker.stop();
    const cli = await pausepoint(scene.server, "trust", trust.agent, "--require", "at_risk");
    expect(cli).toMatchObject({ code: 1, stdout: expect.stringContaining("No worker is connected") });
    await waitFor("the change to be recorded", async () => {
      const [latest] = (await scene.api.get(`/trust/${trust.agent}/history`)).items;
      return latest?.reasons.map(({ code }) => code).join() === "no_worker";
    });
    expect((await pausepoint(scene.server, "trust", trust.agent, "--history")).stdout).toMatch(
      /Z +unproven +.* so far +No worker was taking its runs\./,
    );

    await scene.worker({}, drillAgents);
    expect((await trust.read()).verdict).toBe("trusted");
  });

  test("while a real run is blocked", async ({ scene, expect }) => {
    const { trust } = await trusted(scene);
    scene.outside.stall("write a for real");
    const id = await scene.start("payer", { tag: "a" });
    await scene.outside.reached("write a for real");
    const hold = await scene.pause(id);
    await scene.api.post("/runs/abort-effects", { runIds: [id] });
    await scene.blocked(id, "effect_unknown");
    const blocked = await trust.read();
    expect(blocked.verdict).toBe("at_risk");
    expect(blocked.reasons[0]).toMatchObject({ code: "runs_blocked", runId: id });

    await scene.api.post(`/runs/${id}/kill`, { reason: "Given up" });
    await scene.client.resume(hold.id);
    expect(reasonsOf(await trust.read())).not.toContain("runs_blocked");
  });
});
