/** The demo's agents, drilled as they are shipped. */
import { createWorker } from "pausepoint/sdk";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { sampleAgents } from "@/examples/catalogue";
import { Receiver } from "@/examples/receiver/client";
import { startReceiver } from "@/examples/receiver/server";
import { apiOf } from "@/test/support/api";
import { drillsClient, failedChecks, reasonsOf } from "@/test/support/drills";
import { scratchFolder } from "@/test/support/scratch";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

// Six drills at once keep the embedded database busy, and on a loaded machine they take over a minute.
const DRILL_TIMEOUT_MS = 240_000;
vi.setConfig({ testTimeout: DRILL_TIMEOUT_MS + 30_000 });
afterAll(() => vi.resetConfig());

let server = null;
let receiver = null;
let api = null;
let drills = null;
const workers = [];

async function connect(agents) {
  const worker = createWorker({ url: server.url, token: server.token, agents, onError: () => {} });
  workers.push(worker);
  await worker.start();
}

beforeAll(async () => {
  [server, receiver] = await Promise.all([startServer(), startReceiver({ dir: scratchFolder() })]);
  api = apiOf(server);
  drills = drillsClient(api, DRILL_TIMEOUT_MS);
  // A thirtieth of this is the signal's share, which a busy machine must not fail.
  await api.patch("/fleet", { targetMs: 900_000 });
  await connect(sampleAgents(new Receiver(receiver.url), { faults: true }));
});

afterAll(async () => {
  await Promise.all(workers.map((worker) => worker.stop({ timeoutMs: 0 })));
  await Promise.all([server?.stop(), receiver?.close()]);
});

test.concurrent.each(["refunds", "reminders", "researcher", "migration", "approval", "double-message"])(
  "%s passes",
  async (agent) => {
    const { status, summary, runIds } = await drills.run(agent, "synthetic");
    expect(status, summary).toBe("passed");
    expect((await drills.trust(agent)).verdict).toBe("trusted");
    const { entries } = await (await fetch(`${receiver.url}/ledger?runId=${runIds[0]}`)).json();
    expect(new Set(entries.map(({ account, ref }) => account + ref)).size).toBe(entries.length);
  },
);

test.concurrent("untested-resume fails its replay", async () => {
  expect(failedChecks(await drills.run("untested-resume", "synthetic"))).toContain("replay");
  expect((await drills.trust("untested-resume")).verdict).toBe("broken");
});

test.concurrent("late-write overruns its drain, and the drill waits for its export", async () => {
  const id = await drills.start("late-write", "synthetic");
  await drills.until(id, (drill) => failedChecks(drill).includes("drain"));
  await api.post(`/drills/${id}/stop`);
  const stopped = await drills.ended(id);
  expect(stopped.status).toBe("failed");
  expect(failedChecks(stopped)).toEqual(["drain"]);
  const effects = async () => (await api.get(`/runs/${stopped.runIds[0]}/effects`)).items;
  await waitFor("the export to end", async () => (await effects())[0].status !== "in_flight");
  expect(await effects()).toMatchObject([{ status: "succeeded", leaked: false }]);
});

test.concurrent("coarse-checkpoints resumes, but is at risk", async () => {
  await api.patch("/agents/coarse-checkpoints", { gapWarnMs: 1 });
  await api.post("/runs", { agent: "coarse-checkpoints", input: {} });
  await waitFor("its call", async () => (await api.get("/runs?agent=coarse-checkpoints")).items[0].inFlight.length);
  expect((await drills.run("coarse-checkpoints", "live")).status).toBe("passed");
  await waitFor("the warning", async () => (await drills.trust("coarse-checkpoints")).verdict === "at_risk");
  expect(reasonsOf(await drills.trust("coarse-checkpoints"))).toEqual(["coarse_checkpoints"]);
});

test.concurrent("drifted-state does not load on its next version", async () => {
  const { id } = await api.post("/runs", { agent: "drifted-state", input: { items: 1000 } });
  await waitFor("a checkpoint", async () => (await api.get(`/runs/${id}`)).version);
  const upgraded = sampleAgents(new Receiver(receiver.url), { faults: true, upgraded: true });
  await connect(upgraded.filter(({ name }) => name === "drifted-state"));
  expect(failedChecks(await drills.run("drifted-state", "restore"))).toEqual(["checkpoint_loads"]);
});
