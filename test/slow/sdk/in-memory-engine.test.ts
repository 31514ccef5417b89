// `testResume` runs agents on a small engine in memory. Its verdicts are worth something only while that engine does
// what the real one does, so each agent here goes through both, with the same pause or crash at the same point.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { systemActor } from "@/lib/domain/shared/actors";
import { startRun } from "@/lib/services/engine/runs/start";
import { decode, encode } from "@/sdk/src/protocol";
import { realClock } from "@/sdk/src/support/time";
import { MemoryRun } from "@/sdk/src/testing/memory-run";
import { Simulation } from "@/sdk/src/testing/simulation";
import { firstCheckpoint, intent } from "@/test/support/bare-worker";
import { createDatabase, servicesOn } from "@/test/support/database";
import { serviceWorker } from "@/test/support/service-worker";
import { stopped } from "@/test/support/simulation/engine";
import { waitFor } from "@/test/support/wait";
import { agentsOf, scenarios, World } from "./conformance/agents";
import { runRealTrial, withoutId } from "./conformance/real-trial";

let caller = null;

beforeAll(async () => {
  // After a crash the next worker waits for the admissions to expire, and the worker time-out sets how long they last.
  caller = { ...servicesOn(await (await createDatabase()).open()), actor: systemActor, workerTimeoutMs: 100 };
});
afterAll(() => caller.db.close());

/** Describes where a simulated trial was disturbed, in terms that hold in the real engine too. */
function planFor({ points, disturbedAt }: Simulation, rootId: string, disturbance) {
  if (!disturbedAt) return undefined;
  const momentOf = ({ where }) => withoutId(where.replace(/ in step .*/, ""));
  const moment = momentOf(disturbedAt);
  const { runId, ordinal } = disturbedAt;
  const earlier = points.filter(
    (point) => point.runId === runId && point.ordinal < ordinal && momentOf(point) === moment,
  );
  // How often a parent asks for its child's result depends on timing, so only the first time is sure to come.
  const timesBefore = moment.startsWith("at the join") ? 0 : earlier.length;
  return { disturbance, isInChild: runId !== rootId, moment, timesBefore };
}

async function inMemory(scenario, plan?) {
  const world = new World();
  const agents = agentsOf(scenario, world, "agent");
  const messages = (scenario.messages ?? []).map((body) => encode(body));
  const setting = {
    loadAgents: async () => agents,
    input: encode(undefined),
    messages,
    ignoreHosts: [],
    timeoutMs: 60_000,
  };
  const simulation = new Simulation(setting, plan);
  const { id, ending } = await simulation.run();
  const seen = {
    status: ending?.status ?? simulation.problem,
    outcome: ending?.result ? decode(ending.result) : (ending?.error?.message ?? ending?.code),
    log: world.log,
  };
  return { seen, points: simulation.points, realPlan: planFor(simulation, id, plan?.disturbance) };
}

async function forReal(scenario, plan?) {
  const world = new World();
  const agents = agentsOf(scenario, world, `agent-${randomUUID()}`).slice(0, scenario.child ? 2 : 1);
  const { run, wasDisturbed } = await runRealTrial(caller, {
    agents,
    messages: scenario.messages ?? [],
    world,
    plan: plan && { ...plan, agent: agents[plan.isInChild ? 1 : 0].name },
  });
  const outcome = run.blockers[0]?.code ?? (run.status === "failed" ? run.error.message : run.result);
  expect(wasDisturbed).toBe(plan !== undefined);
  return { status: run.status, outcome, log: world.log };
}

test.each(Object.entries(scenarios))("the engines agree on %s", async (_, scenario) => {
  const { seen, points } = await inMemory(scenario);
  expect(seen, "undisturbed").toEqual(await forReal(scenario));

  const plans = points.flatMap((point) => point.disturbances.map((disturbance) => ({ point, disturbance })));
  expect(plans.length).toBeGreaterThan(4);
  const trials = plans.map(async (plan) => {
    const { seen, realPlan } = await inMemory(scenario, plan);
    expect.soft(seen, `${plan.disturbance} ${plan.point.where}`).toEqual(await forReal(scenario, realPlan));
  });
  await Promise.all(trials);
});

test.each([
  { type: "checkpoint", cause: "step", state: "{}", version: 1 },
  { type: "done", result: "1" },
  { type: "step_failed", error: { name: "Error", message: "" }, escapedKeys: [] },
  stopped(),
  { type: "blocked", code: "journal_mismatch", message: "" },
  { type: "effect_ended", operationId: randomUUID(), outcome: { value: "1" }, durationMs: 1 },
  intent("pay"),
])("both refuse a stray $type while an effect is in flight", async (item) => {
  const agent = `agent-${randomUUID()}`;
  const worker = await serviceWorker(caller, [agent]);
  await startRun(caller, { agent });
  const real = await waitFor("the run", async () => (await worker.claim())[0]);
  const simulated = new MemoryRun("run", agent, "null", realClock);
  for (const send of [real.send, (item) => simulated.apply(item)]) {
    const answers = [await send(firstCheckpoint), await send(intent("pay")), await send(item)];
    expect(answers.map(({ type }) => type)).toEqual(["ok", "admitted", "refused"]);
  }
});
