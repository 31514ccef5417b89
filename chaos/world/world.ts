import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { spawnNode, spawnPython } from "@/server/shared/child-process";
import { runCli } from "@/test/support/cli";
import type { Python } from "@/test/support/python";
import { scratchFolder } from "@/test/support/scratch";
import type { Random } from "../shared/random";
import { budget, effectKinds, PAYMENT, shapes, stylesInUse, USED, WORKER_TIMEOUT_MS } from "../shared/workload";
import { startLedger } from "./ledger";
import { startPostgres } from "./postgres";
import { type Launched, Slot } from "./processes";
import { startProxy } from "./proxy";

export interface Size {
  replicas: number;
  workers: number;
  /** Parent runs that are live at any time. */
  runs: number;
  /** Runs that are nearly always in a call, besides those. */
  ponderingRuns: number;
  attachedRuns: number;
  drilledAgents: number;
}

export interface WorkerCode {
  /** They change the TypeScript workers' code as it is bundled. */
  workerPlugins?: Plugin[];
  /** With it, every second worker is in Python. */
  python: Python | undefined;
}

export type World = Awaited<ReturnType<typeof startWorld>>;

async function launchReplica(name: string, env: Record<string, string>): Promise<Launched & { url: string }> {
  const { child, output, waitForOutput } = await runCli(["serve", "--dashboard", "none"], { PORT: "0", ...env });
  const [, url] = await waitForOutput(/Pausepoint is ready at (\S+)\n/).catch((error) => {
    child.kill("SIGKILL");
    throw error;
  });
  return { name, child, output, url: url as string };
}

async function launchWorker(name: string, bundle: string, env: Record<string, string>): Promise<Launched> {
  const child = spawnNode([bundle], { ...env, NAME: name });
  let output = "";
  child.stderr?.on("data", (text) => {
    output += text;
  });
  const [message] = await Promise.race([once(child, "message"), once(child, "exit")]);
  if (message !== "ready") throw new Error(`A worker did not start:\n${output}`);
  return { name, child, output: () => output };
}

async function launchPythonWorker(name: string, python: Python, env: Record<string, string>): Promise<Launched> {
  const WORKLOAD = JSON.stringify({ shapes, budget, effectKinds, used: USED, payment: PAYMENT });
  const script = join(import.meta.dirname, "worker.py");
  const child = spawnPython(python.command, script, { ...python.env, ...env, NAME: name, WORKLOAD });
  let output = "";
  child.stderr.on("data", (text) => {
    output += text;
  });
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "close")]);
  if (!String(printed).startsWith("ready")) throw new Error(`A Python worker did not start:\n${output}`);
  return { name, child, output: () => output };
}

/** Everything is on loopback, and ends with this process. */
export async function startWorld(size: Size, random: Random, { workerPlugins = [], python }: WorkerCode) {
  const token = randomBytes(24).toString("hex");
  const outfile = join(scratchFolder(), "worker.mjs");
  const entryPoints = [join(import.meta.dirname, "worker.ts")];
  await build({ entryPoints, bundle: true, platform: "node", format: "esm", outfile, plugins: workerPlugins });
  const postgres = await startPostgres();
  const ledger = await startLedger(random.fork("ledger"));
  let launches = 0;

  const replicaEnv = {
    DATABASE_URL: postgres.url,
    PAUSEPOINT_ADMIN_TOKEN: token,
    PAUSEPOINT_WORKER_TIMEOUT_MS: String(WORKER_TIMEOUT_MS),
  };
  const newReplica = () => new Slot(() => launchReplica(`replica-${++launches}`, replicaEnv));
  const replicas = Array.from({ length: size.replicas }, newReplica);
  const replicaUrls = () => replicas.flatMap(({ current }) => current?.url ?? []);
  const proxy = await startProxy(replicaUrls, random.fork("proxy"));

  const workerEnv = {
    PAUSEPOINT_URL: proxy.url,
    PAUSEPOINT_TOKEN: token,
    LEDGER_URL: ledger.url,
    DRILLED_AGENTS: String(size.drilledAgents),
    // Full whenever another is away, so that runs also queue and park.
    CONCURRENCY: String(Math.ceil((1.3 * size.runs + size.ponderingRuns) / size.workers)),
  };
  // Each worker also has an agent that no other has.
  const soleAgents = Array.from({ length: size.workers }, (_, slot) => `slot-${slot}`);
  const workers = soleAgents.map(
    (SOLE_AGENT, slot) =>
      new Slot(() =>
        python && slot % 2 === 1
          ? launchPythonWorker(`python-${++launches}`, python, { ...workerEnv, SOLE_AGENT })
          : launchWorker(`worker-${++launches}`, outfile, { ...workerEnv, SOLE_AGENT }),
      ),
  );
  const styles = stylesInUse(python !== undefined);

  async function close(): Promise<void> {
    await Promise.all([...workers, ...replicas].map((slot) => slot.stop("SIGKILL")));
    proxy.close();
    ledger.close();
    await postgres.close();
  }

  /** Starts whatever is not running. */
  async function fill(): Promise<void> {
    await Promise.all(replicas.map((slot) => slot.fill()));
    await Promise.all(workers.map((slot) => slot.fill()));
  }

  return { token, postgres, ledger, proxy, replicas, replicaUrls, workers, soleAgents, styles, fill, close };
}
