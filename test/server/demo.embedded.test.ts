import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fleet, pythonRun } from "@/examples/fleet";
import { isFinished } from "@/sdk/src/protocol";
import { type CliProcess, runCli } from "@/test/support/cli";
import { findPython } from "@/test/support/python";
import { freePort, scratchFolder } from "@/test/support/scratch";
import { cookieOf } from "@/test/support/sign-in";
import { waitFor } from "@/test/support/wait";

const dataDir = scratchFolder();
const python = await findPython();
const plan = [...fleet({ faults: false }), ...(python ? [pythonRun] : [])];
let demo: CliProcess;
let url: string;
let token: string;

/** A folder to put first on the PATH, in which Python has no httpx. */
function unfitPython() {
  const folder = scratchFolder();
  for (const name of ["python3", "python"]) writeFileSync(join(folder, name), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  return folder;
}

async function start(pythonFolder: string) {
  const forAnotherServer = { HOST: "0.0.0.0", DATABASE_URL: `postgres://127.0.0.1:${await freePort()}/real` };
  demo = await runCli(["demo", "--dashboard", "none"], {
    ...forAnotherServer,
    PATH: `${pythonFolder}${delimiter}${process.env.PATH}`,
    PORT: "0",
    PAUSEPOINT_DATA_DIR: dataDir,
  });
  [, url, token] = await demo.waitForOutput(/PAUSEPOINT_URL=(\S+) PAUSEPOINT_TOKEN=(\S+)\n/);
}

async function api(path: string, body?: object) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`${url}/api/v1${path}`, {
    headers,
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
  });
  expect(response.ok).toBe(true);
  return response.json();
}

const unfinishedRuns = async () =>
  (await api("/runs?kind=worker&limit=100")).items.filter(
    (run) => !isFinished(run.status) && !run.parentId && !run.isDrill,
  );
const childPids = () => [...demo.output().matchAll(/is running \(pid (\d+)\)/g)].map((match) => Number(match[1]));

async function postings(account: string) {
  const [ledger] = await demo.waitForOutput(/http\S+\/ledger/);
  return (await (await fetch(`${ledger}?account=${account}`)).json()).entries;
}

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

beforeAll(() => start(python ? dirname(python.command) : unfitPython()));
afterAll(() => void demo.child.kill("SIGKILL"));

test("it keeps to its own folder, and only its printed link signs you in", async () => {
  expect(readdirSync(dataDir)).toEqual(["demo"]);
  const [link] = await demo.waitForOutput(/\S+\/demo\?token=\S+/);
  const cookie = cookieOf(await fetch(link, { redirect: "manual" }));
  expect((await fetch(`${url}/api/v1/runs`, { headers: { cookie } })).status).toBe(200);
  expect((await fetch(`${link}x`, { redirect: "manual" })).status).toBe(403);
});

test("its agents' effects reach the receiver", async () => {
  const entry = await waitFor("an effect", async () => (await postings("mail"))[0]);
  expect((await api(`/runs/${entry.runId}`)).startedBy.name).toBe("Demo");
});

test.concurrent.for([
  ["archiver", "archive"],
  ["help-desk", "tickets"],
])(
  "its attached %s waits when it is paused, and carries on with nothing repeated",
  async ([agent, account], { expect }) => {
    await waitFor("an effect", async () => (await postings(account)).length);
    const hold = await api("/holds", { scope: { agent } });
    await waitFor("a held effect", async () => (await api(`/runs?agent=${agent}&status=paused`)).items[0]?.heldEffects);
    const before = (await postings(account)).length;
    const { items: runs } = await api(`/runs?agent=${agent}`);
    expect(runs.reduce((sum, { usage }) => sum + usage.effects, 0)).toBe(before);

    await api(`/holds/${hold.id}/release`, {});
    await waitFor("the next effect", async () => (await postings(account)).length > before);
    const all = await postings(account);
    const numbers = all
      .filter(({ runId }) => runId === all.at(-1).runId)
      .map(({ ref }) => Number(/\d+/.exec(ref)[0]) % 1000);
    expect(numbers).toEqual(numbers.map((_, index) => index + 1));
  },
);

test.skipIf(!python)("its Python agent is paused, and carries on with nothing repeated", async () => {
  const { runId } = await waitFor("an effect", async () => (await postings("supplier"))[0]);
  const ordered = async () =>
    (await postings("supplier")).filter((entry) => entry.runId === runId).map(({ ref }) => ref);
  const hold = await api("/holds", { scope: { runIds: [runId] } });
  await waitFor("the pause", async () => (await api(`/runs/${runId}`)).status === "paused");
  const before = (await ordered()).length;
  expect((await api(`/runs/${runId}`)).usage).toMatchObject({ effects: before, unpriced: 0 });

  await api(`/holds/${hold.id}/release`, {});
  await waitFor("the next effect", async () => (await ordered()).length > before);
  const all = await ordered();
  expect(all).toEqual(all.map((_, index) => `SKU-${101 + index}`));
});

test("its second project has a worker of its own, for runs that a client's token starts", async () => {
  const run = await waitFor(
    "a run",
    async () => (await api("/runs?project=staging&agent=refunds&status=running")).items[0],
  );
  expect(run.startedBy.name).toBe("Staging shop");
  expect((await api("/workers?project=staging")).items).toMatchObject([{ name: "staging-worker" }]);
});

test("it drills its agents by itself", async () => {
  const drill = await waitFor("a drill", async () => (await api("/drills?kind=synthetic")).items[0]);
  expect(drill.startedBy.name).toBe("Demo");
  expect((await api("/drill-schedules")).items).not.toEqual([]);
});

test("a rule pauses its runaway at the limit, and no other agent is taken for a loop", async () => {
  const realRun = async (query: string) => (await api(`/runs?${query}`)).items.find(({ isDrill }) => !isDrill);
  const run = await waitFor("the catch", () => realRun("agent=runaway&status=paused"), 120_000);
  expect((await postings("credit-bureau")).filter(({ runId }) => runId === run.id)).toHaveLength(7);
  expect(run).toMatchObject({ heldEffects: 1, repeating: { times: 7 }, usage: { calls: 8, effects: 7, unpriced: 0 } });
  // Seven reports cost $17.50, and the rest is the model's.
  expect(run.usage.costUsd).toBeGreaterThan(17.5);
  expect(await api(`/holds/${run.holdIds[0]}`)).toMatchObject({ source: "rule" });

  await waitFor(
    "the exporter to poll, and then to read six pages",
    async () => (await api("/runs?agent=exporter")).items.some(({ usage }) => usage.calls >= 18),
    120_000,
  );
  const trips = (await api("/trips")).items.map(({ agent, ruleName }) => `${agent}: ${ruleName}`);
  expect(trips.sort()).toEqual(["runaway: Loops", "runaway: Repeated credit reports"]);
}, 250_000);

test("a run that ends is replaced, unless a hold would cover the new one", async () => {
  const runs = await waitFor("the whole fleet", async () => {
    const runs = await unfinishedRuns();
    return runs.length === plan.length && runs;
  });
  const [held, free] = [plan[0].agent, plan.at(-1).agent].map((agent) => runs.find((run) => run.agent === agent));
  await api("/holds", { scope: { agent: held.agent } });
  for (const { id } of [held, free]) await api(`/runs/${id}/kill`, { reason: "Test" });

  const newRuns = async (agent: string) =>
    (await unfinishedRuns()).filter((run) => run.agent === agent && !runs.some(({ id }) => id === run.id));
  await waitFor("a replacement", async () => (await newRuns(free.agent)).length);
  expect(await newRuns(held.agent)).toEqual([]);
});

test("a killed worker is replaced", async () => {
  const pid = Number((await demo.waitForOutput(/worker-1 is running \(pid (\d+)\)/))[1]);
  process.kill(pid, "SIGKILL");
  await waitFor("a new worker", () => childPids().length === (python ? 7 : 6));
  expect(childPids().filter((each) => !isAlive(each))).toEqual([pid]);
});

test("its children end with it, whether it is killed or stopped, and without Python it leaves no run waiting", async () => {
  demo.child.kill("SIGKILL");
  await waitFor("the children to end", () => !childPids().some(isAlive));

  await start(unfitPython());
  expect(demo.output()).toContain("To add the Python agent restock");
  expect((await api("/runs?agent=restock")).items.filter(({ status }) => !isFinished(status))).toEqual([]);
  demo.child.kill("SIGTERM");
  expect(await demo.exited).toBe(0);
  expect(childPids().map(isAlive)).toEqual([false, false, false, false, false]);
});
