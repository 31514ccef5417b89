/** The demo's Python agent. It runs on the SDK's source in this package, so that nothing need be installed for it. */
import { type ChildProcess, execFile } from "node:child_process";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { pythonRun } from "@/examples/fleet";
import { packageRoot } from "@/lib/package-root";
import { isFinished } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";
import { spawnPython } from "@/server/shared/child-process";
import { keepRunning, type Supervised } from "./supervise";

const NAME = "python-worker";
const CHECK = "import sys; assert sys.version_info >= (3, 10); import httpx";
const CHECK_TIMEOUT_MS = 20_000;
const POLL_MS = 200;

const sdkSource = join(packageRoot, "sdk-python/src");

async function findPython(): Promise<string | undefined> {
  for (const command of ["python3", "python"]) {
    // `-c` imports from the working folder, which must therefore be ours.
    const check = promisify(execFile)(command, ["-B", "-c", CHECK], { cwd: sdkSource, timeout: CHECK_TIMEOUT_MS });
    if (await check.catch(() => false)) return command;
  }
  return undefined;
}

async function untilRegistered(api: Api, child: ChildProcess): Promise<Supervised["ready"]> {
  while (!(await api.call("listWorkers", {})).items.some(({ name }) => name === NAME)) {
    await setTimeout(POLL_MS);
    if (child.exitCode !== null || child.signalCode !== null) throw new Error("It has ended");
  }
  return {};
}

/** An earlier demo in this folder may have had Python. What it left would wait for a worker for ever. */
async function clearLeftovers(api: Api): Promise<void> {
  const { agent } = pythonRun;
  for (const schedule of (await api.call("listSchedules", {})).items)
    if (schedule.agent === agent) await api.call("deleteSchedule", { scheduleId: schedule.id });
  for (const { id, status } of (await api.call("listRuns", { agent })).items)
    if (!isFinished(status)) await api.call("killRun", { runId: id, reason: "The demo has no Python worker." });
}

/** Gives nothing if there is no Python that can run it. */
export async function startPythonAgent(api: Api, settings: Record<string, string>): Promise<Supervised | undefined> {
  const python = await findPython();
  const PYTHONPATH = [sdkSource, process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  // httpx would send even these local requests, and the token, to a proxy that the shell names.
  const env = { ...process.env, ...settings, WORKER_NAME: NAME, PYTHONPATH, no_proxy: "*" };
  const script = join(packageRoot, "examples/python/restock.py");
  const worker = python
    ? await keepRunning(
        NAME,
        () => spawnPython(python, script, env, { detached: true }),
        (child) => untilRegistered(api, child),
      ).catch(() => undefined)
    : undefined;
  if (worker) return worker;
  console.log(
    python
      ? `The Python agent ${pythonRun.agent} is left out, because its worker could not start.`
      : `To add the Python agent ${pythonRun.agent}, start the demo where python3 is 3.10 or later and has httpx.`,
  );
  await clearLeftovers(api);
  return undefined;
}
