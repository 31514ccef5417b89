import { execFileSync, spawn } from "node:child_process";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "pausepoint/sdk";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { endProcess } from "@/server/shared/child-process";
import { apiOf } from "@/test/support/api";
import { asJson, begin, pausepoint } from "@/test/support/operator-cli";
import { scratchFolder } from "@/test/support/scratch";
import { startServer } from "@/test/support/server";
import { hasProgram } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";

describe.skipIf(!hasProgram("python3"))("the Python worker", () => {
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

  function startWorker() {
    const env = { PATH: process.env.PATH, PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: workerToken };
    // -S hides every installed package.
    workers.push(spawn("python3", ["-S", "-B", "examples/python/invoices.py", ledger], { env, stdio: "inherit" }));
  }

  beforeAll(async () => {
    execFileSync("mkfifo", [ledger]);
    server = await startServer();
    client = createClient({ url: server.url, token: server.token });
    const api = apiOf(server);
    workerToken = (await api.post("/tokens", { name: "python", role: "worker", agents: ["invoices"] })).token;
    startWorker();
    await waitFor("the worker", async () => (await api.get("/workers")).items.length > 0);
    // A drill's verdict must not turn on how busy this machine is.
    await api.patch("/fleet", { targetMs: 1_800_000 });
  });

  afterAll(async () => {
    await Promise.all(workers.map((worker) => endProcess(worker, "SIGKILL")));
    await server?.stop();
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
    expect(await endProcess(workers[0], "SIGTERM")).toBe(0);
    expect(readNew()).toEqual([1]);

    startWorker();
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
    expect((await pausepoint(server, ...requireTrust)).code).toBe(0);
  });
});
