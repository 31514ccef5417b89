import { execFileSync, spawn, spawnSync } from "node:child_process";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "pausepoint/sdk";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { endProcess } from "@/server/shared/child-process";
import { apiOf } from "@/test/support/api";
import { asJson, begin, pausepoint } from "@/test/support/operator-cli";
import { findPython } from "@/test/support/python";
import { scratchFolder } from "@/test/support/scratch";
import { startServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

const python = await findPython();

describe.skipIf(!python)("the Python example invoices", () => {
  const ledger = join(scratchFolder(), "ledger");
  const workers = [];
  let server = null;
  let client = null;
  let workerToken = "";

  /** The ledger is a named pipe, so an effect stays in flight until this is called. Gives the invoices' numbers. */
  function openLedger() {
    const pipe = openSync(ledger, constants.O_RDWR | constants.O_NONBLOCK);
    onTestFinished(() => closeSync(pipe));
    return function readNew() {
      const bytes = Buffer.alloc(4096);
      const lines = bytes.toString("utf8", 0, readSync(pipe, bytes)).trim().split("\n");
      return lines.map((line) => Number(line.split(" ")[1]));
    };
  }
  const until = (runId, wanted) => waitFor(`the run to be ${wanted}`, async () => wanted(await client.get(runId)));

  function startWorker(...args: string[]) {
    const env = { PATH: process.env.PATH, PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: workerToken };
    workers.push(spawn(python.command, ["-B", ...args, ledger], { env, stdio: "inherit" }));
  }
  const stopWorker = () => endProcess(workers.at(-1), "SIGTERM");
  // -S hides every installed package.
  const startVersion1 = () => startWorker("-S", "examples/python/invoices_v1.py");

  beforeAll(async () => {
    execFileSync("mkfifo", [ledger]);
    server = await startServer();
    client = createClient({ url: server.url, token: server.token });
    const api = apiOf(server);
    workerToken = (await api.post("/tokens", { name: "python", role: "worker", agents: ["invoices"] })).token;
    startWorker("examples/python/invoices.py");
    await waitFor("the worker", async () => (await api.get("/workers")).items.length > 0);
    // A drill's verdict must not turn on how busy this machine is.
    await api.patch("/fleet", { targetMs: 1_800_000 });
  });

  afterAll(async () => {
    await Promise.all(workers.map((worker) => endProcess(worker, "SIGKILL")));
    await server?.stop();
  });

  test("says what it needs if httpx is missing", () => {
    const { status, stderr } = spawnSync(python.command, ["-S", "-B", "examples/python/invoices.py", ledger], {
      encoding: "utf8",
    });
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/^This example needs .* httpx/) });
  });

  test("is paused, and resumed in a new process, with each invoice sent once", async () => {
    const { id } = await client.start("invoices", { count: 4, seconds: 0 });
    await until(id, ({ inFlight }) => inFlight[0]?.kind === "effect");
    const hold = await client.pause({ runIds: [id] });
    await until(id, ({ pause }) => pause?.phase === "drain");
    const readNew = openLedger();
    await until(id, ({ status }) => status === "paused");
    expect((await client.get(id)).pause).toMatchObject({ outcome: "clean", idle: false });

    const restore = await asJson(server, "drill", "invoices", "--kind", "restore");
    expect(restore).toMatchObject({ code: 0, json: { status: "passed", runIds: [id] } });
    expect(await stopWorker()).toBe(0);
    expect(readNew()).toEqual([1]);

    startWorker("examples/python/invoices.py");
    await client.resume(hold.id);
    expect(await client.result(id)).toEqual({ cents: 1000 });
    expect(readNew()).toEqual([2, 3, 4]);

    const review = await pausepoint(server, "review");
    expect(review).toMatchObject({ code: 0, stdout: expect.stringMatching(/Resume +1 resumed within/) });
    expect(review.stdout).toMatch(/Runs still going\n +0 ms +█+ 1\n +[\d.]+ m?s +0\n/);
    expect(review.stdout).toContain(`/holds/${hold.id}/review`);
  });

  test("is unproven until it passes a drill, which can gate a deploy", async () => {
    const requireTrust = ["trust", "invoices", "--require", "at_risk"];
    expect(await pausepoint(server, ...requireTrust)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("unproven"),
    });
    const nothingToTest = await asJson(server, "drill", "invoices", "--kind", "live");
    expect(nothingToTest).toMatchObject({ code: 1, json: { status: "inconclusive" } });

    const drill = await begin(server, ["drill", "invoices", "--hold", "100ms"]);
    await waitFor("its hold", async () => (await apiOf(server).get("/holds")).items[0]?.source === "drill");
    const readNew = openLedger();
    expect(await drill.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^The synthetic drill of invoices: passed/),
    });
    expect(readNew()).toEqual([1, 2, 3]);
    const trust = await pausepoint(server, ...requireTrust);
    expect(trust.code, trust.stdout).toBe(0);
  });

  test("finishes the runs that version 1 paused, and leaves to that version one with an invoice half sent", async () => {
    await stopWorker();
    startVersion1();
    const halfway = await client.start("invoices", { count: 2, seconds: 0 });
    await until(halfway.id, ({ inFlight }) => inFlight[0]?.kind === "effect");
    const hold = await client.pause({ runIds: [halfway.id] });
    await until(halfway.id, ({ pause }) => pause?.phase === "drain");
    const readNew = openLedger();
    await until(halfway.id, ({ status }) => status === "paused");
    expect(readNew()).toEqual([1]);

    const between = await client.start("invoices", { count: 2, seconds: 0.5 });
    await until(between.id, ({ step, inFlight }) => step === 1 && inFlight[0]?.kind === "call");
    expect(await stopWorker()).toBe(0);

    startWorker("examples/python/invoices.py");
    await client.resume(hold.id);
    // On a busy machine, version 1 may have sent the second invoice before it was stopped.
    await until(
      between.id,
      ({ status, usage, version }) => status === "completed" || (usage.effects === 2 && version === 1),
    );
    await until(halfway.id, ({ blockers }) => blockers[0]?.code === "version_unsupported");

    await stopWorker();
    startVersion1();
    await until(halfway.id, ({ status }) => status === "completed");
    expect(await client.result(halfway.id)).toEqual({ cents: 300 });
    expect(await client.result(between.id)).toEqual({ cents: 300 });
    expect(readNew()).toEqual([1, 2, 2]);
  });
});
