import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe } from "vitest";
import { endProcess } from "@/server/shared/child-process";
import { sceneTest } from "@/test/support/scene";
import { scratchFolder } from "@/test/support/scratch";
import { hasProgram } from "@/test/support/system-programs";
import { waitFor } from "@/test/support/wait";
import { startProxy } from "@/test/support/worker-proxy";

const TIMEOUT_MS = 8000;
const ADMISSION_MS = 0.4 * TIMEOUT_MS;
const test = sceneTest({ env: { PAUSEPOINT_WORKER_TIMEOUT_MS: String(TIMEOUT_MS) } });

/** A worker that is frozen with its admission on the way to it. */
async function frozenAtAdmission(scene, onTestFinished, input = {}) {
  const proxy = await startProxy(scene.server.url);
  onTestFinished(proxy.close);
  const worker = await scene.worker({ PAUSEPOINT_URL: proxy.url });
  // With its stream cut, nothing but its own clock can tell it that the run has moved on.
  const frozen = proxy.atAdmission(() => worker.freeze() && proxy.cutStreams());
  const id = await scene.start("payer", { deaf: true, ...input });
  await frozen;
  return { id, worker, proxy };
}

const lateReport = (scene, id) => async () => (await scene.events(id, "write.strayed")).map(({ data }) => data.leaked);

describe.concurrent("a worker that is frozen before it reads its admission", () => {
  test("begins nothing on waking after another has paid and the run is paused", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    scene.outside.stall("confirm");
    const { id, worker } = await frozenAtAdmission(scene, onTestFinished, { reconciles: true });
    await scene.worker();
    await scene.outside.reached("confirm");
    await scene.paused(id);
    worker.thaw();
    await expect.poll(lateReport(scene, id), { timeout: 60_000 }).toEqual([false]);
    expect(scene.outside.count("pay")).toBe(1);
    expect(await scene.run(id)).toMatchObject({ status: "paused", leaks: 0 });
  });

  test("says that it did not begin, which settles the unknown effect", async ({ scene, expect, onTestFinished }) => {
    const { id, worker, proxy } = await frozenAtAdmission(scene, onTestFinished);
    await scene.blocked(id, "effect_unknown");
    worker.thaw();
    await expect.poll(lateReport(scene, id), { timeout: 60_000 }).toEqual([false]);
    expect(scene.outside.count("pay")).toBe(0);
    proxy.faults.streamsCut = false;
    await scene.result(id);
    expect(await scene.events(id, "effect.resolved")).toMatchObject([{ data: { happened: false, by: "late_result" } }]);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("keeps the run from other workers until the admission has expired", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    const { id } = await frozenAtAdmission(scene, onTestFinished, { reconciles: true });
    const hold = await scene.pause(id);
    await scene.api.post("/runs/abort-effects", { runIds: [id] });
    await scene.client.resume(hold.id);
    await scene.worker();
    await scene.result(id);
    const [admitted] = await scene.events(id, "operation.started");
    const [, reassigned] = await scene.events(id, "run.assigned");
    expect(Date.parse(reassigned.at) - Date.parse(admitted.at)).toBeGreaterThanOrEqual(ADMISSION_MS);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test.skipIf(!hasProgram("python3"))(
    "begins nothing if it is examples/python/worker.py",
    async ({ scene, expect, onTestFinished }) => {
      const proxy = await startProxy(scene.server.url);
      onTestFinished(proxy.close);
      const ledger = join(scratchFolder(), "ledger");
      const env = { PATH: process.env.PATH, PAUSEPOINT_URL: proxy.url, PAUSEPOINT_TOKEN: scene.server.token };
      const worker = spawn("python3", ["-S", "-B", "examples/python/invoices_v1.py", ledger], { env });
      onTestFinished(() => endProcess(worker, "SIGKILL"));
      const frozen = proxy.atAdmission(async () => {
        worker.kill("SIGSTOP");
        // The signal goes to one thread, and the run's own could read the answer before that one has stopped them all.
        await waitFor("the freeze", () => execFileSync("ps", ["-o", "state=", "-p", `${worker.pid}`]).includes("T"));
        proxy.cutStreams();
      });
      const { id } = await scene.client.start("invoices", { count: 1, seconds: 0 });
      await frozen;
      await scene.blocked(id, "effect_unknown");
      worker.kill("SIGCONT");
      await expect.poll(lateReport(scene, id), { timeout: 60_000 }).toEqual([false]);
      expect(existsSync(ledger)).toBe(false);
    },
  );
});

describe.concurrent("a worker that still has the run when its admission comes late", () => {
  async function lateAdmission(scene, onTestFinished, meanwhile) {
    const proxy = await startProxy(scene.server.url);
    onTestFinished(proxy.close);
    await scene.worker({ PAUSEPOINT_URL: proxy.url });
    void proxy.atAdmission(async () => {
      await meanwhile();
      await setTimeout(1.5 * ADMISSION_MS);
    });
    return scene.start("payer");
  }

  test("asks again, and pays once with no error in its step", async ({ scene, expect, onTestFinished }) => {
    const id = await lateAdmission(scene, onTestFinished, () => {});
    await scene.result(id);
    expect(await scene.events(id, "step.failed")).toEqual([]);
    expect(scene.outside.count("pay")).toBe(1);
  });

  test("is held by a pause that came meanwhile", async ({ scene, expect, onTestFinished }) => {
    const id = await lateAdmission(scene, onTestFinished, () => scene.client.pause({ agent: scene.agent("payer") }));
    const { holdIds } = await scene.until(id, "paused");
    expect(await scene.effects(id)).toMatchObject([{ status: "held", attempts: 0 }]);
    expect(scene.outside.count("pay")).toBe(0);
    await scene.client.resume(holdIds[0]);
    await scene.result(id);
    expect(scene.outside.count("pay")).toBe(1);
  });
});
