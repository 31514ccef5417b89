import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient, createWorker } from "pausepoint/sdk";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sampleAgents } from "@/examples/catalogue";
import { Receiver } from "@/examples/receiver/client";
import { startReceiver } from "@/examples/receiver/server";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

let server = null;
let client = null;
let receiver = null;
let worker = null;
let dir = "";

async function deploy({ upgraded = false } = {}) {
  await worker?.stop();
  const agents = sampleAgents(new Receiver(receiver.url), { faults: true, upgraded });
  worker = createWorker({ url: server.url, token: server.token, agents, onError() {} });
  await worker.start();
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), "pausepoint-samples-"));
  [server, receiver] = await Promise.all([startServer(), startReceiver({ dir })]);
  client = createClient({ url: server.url, token: server.token });
  await deploy();
});

afterAll(async () => {
  await worker.stop();
  await Promise.all([server.stop(), receiver.close()]);
  await rm(dir, { recursive: true });
});

const runWhen = (run, what, condition) =>
  waitFor(what, () => client.get(run.id).then((current) => condition(current) && current));
const blockerOf = async (run) => (await runWhen(run, "a blocker", ({ blockers }) => blockers[0])).blockers[0].code;

async function postingsOf({ id }) {
  const { entries } = await (await fetch(`${receiver.url}/ledger?runId=${id}`)).json();
  return entries.map(({ account, ref }) => `${account} ${ref}`);
}

async function pause(...runs) {
  const hold = await client.pause({ runIds: runs.map(({ id }) => id) });
  await waitFor("the pause", async () => (await client.hold(hold.id)).counts.pausing === 0);
  return hold;
}

test("the healthy agents are paused, redeployed and resumed, and post everything once", async () => {
  const runs = await Promise.all([
    client.start("refunds", { orders: 5, pace: 0.1 }),
    client.start("researcher", { topic: "tides", rounds: 2, pace: 0.1 }),
    client.start("migration", { batches: 4, pace: 0.1 }),
    client.start("approval", { question: "May I?" }),
  ]);
  for (const run of runs) await waitFor("a posting", async () => (await postingsOf(run)).length > 0);
  const hold = await pause(...runs);
  await deploy();
  await client.send(runs[3].id, "yes");
  await client.resume(hold.id);
  await Promise.all(runs.map(({ id }) => client.result(id)));
  const postings = await Promise.all(runs.map(postingsOf));
  expect(postings.map((list) => list.length)).toEqual([10, 6, 4, 2]);
  expect(postings.map((list) => new Set(list).size)).toEqual([10, 6, 4, 2]);
});

test("untested-resume is blocked before it sends its invoice again", async () => {
  const run = await client.start("untested-resume", { invoices: 1, pace: 100 });
  await runWhen(run, "the sleep", ({ waitingFor }) => waitingFor === "sleep");
  await client.resume((await pause(run)).id);
  expect(await blockerOf(run)).toBe("journal_mismatch");
  expect(await postingsOf(run)).toEqual(["invoices invoice-1"]);
});

test("late-write is aborted at the end of its drain", async () => {
  const run = await client.start("late-write", { exports: 1, pace: 100 });
  await runWhen(run, "the export", ({ inFlight }) => inFlight.length > 0);
  await pause(run);
  expect(await blockerOf(run)).toBe("effect_unknown");
  // Its export would hold up the worker's stop.
  await worker.stop({ timeoutMs: 0 });
  await deploy();
});

test("drifted-state is blocked by the upgrade", async () => {
  const run = await client.start("drifted-state", { items: 1, pace: 100 });
  await runWhen(run, "the sleep", ({ waitingFor }) => waitingFor === "sleep");
  await deploy({ upgraded: true });
  expect(await blockerOf(run)).toBe("checkpoint_invalid");
  expect((await client.get(run.id)).version).toBe(1);
});
