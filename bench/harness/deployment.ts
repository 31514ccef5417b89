import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { build } from "esbuild";
import { type Client, createClient } from "pausepoint/sdk";
import { endProcess, spawnNode } from "@/server/shared/child-process";
import { findPython } from "@/test/support/python";
import { scratchFolder } from "@/test/support/scratch";
import { type ServerOptions, startServer, type TestServer } from "@/test/support/server";
import { isQuick } from "./quick";

/** A server, its workers and an operator, each in a process of its own. */
export interface Deployment {
  server: TestServer;
  client: Client;
  /** `script` is a file that starts a worker, and then sends its parent a message or, in Python, prints a line. */
  addWorker(script?: string, env?: Record<string, string>): Promise<ChildProcess>;
  startRuns(count: number, agent: string, input?: unknown): Promise<string[]>;
}

const STARTS_AT_ONCE = 8;

export async function untilReady(worker: ChildProcess): Promise<void> {
  const [message] = await Promise.race([once(worker, "message"), once(worker, "exit")]);
  if (typeof message !== "string") throw new Error("A worker ended before it was ready");
}

async function spawnBundled(script: string, env: Record<string, string>): Promise<ChildProcess> {
  const outfile = join(scratchFolder(), "worker.mjs");
  await build({ entryPoints: [script], bundle: true, platform: "node", format: "esm", outfile });
  return spawnNode([outfile], env);
}

async function spawnPython(script: string, env: Record<string, string>): Promise<ChildProcess> {
  const python = await findPython("recent");
  if (!python) throw new Error("This measure needs Python");
  const worker = spawn(python.command, [script], { env: { ...process.env, ...python.env, ...env } });
  worker.stdout.once("data", () => worker.emit("message", "ready"));
  return worker;
}

export async function withDeployment<Result>(
  options: ServerOptions,
  use: (deployment: Deployment) => Promise<Result>,
): Promise<Result> {
  const server = await startServer({ dashboard: !isQuick, ...options });
  const client = createClient({ url: server.url, token: server.token });
  const workers: ChildProcess[] = [];

  async function addWorker(script = join(import.meta.dirname, "worker.ts"), env = {}): Promise<ChildProcess> {
    const settings = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token, ...env };
    const worker = await (script.endsWith(".py") ? spawnPython : spawnBundled)(script, settings);
    worker.stderr?.on("data", (text) => process.stderr.write(text));
    workers.push(worker);
    await untilReady(worker);
    return worker;
  }

  async function startRuns(count: number, agent: string, input?: unknown): Promise<string[]> {
    const ids: string[] = [];
    let left = count;
    const starter = async (): Promise<void> => {
      while (left-- > 0) ids.push((await client.start(agent, input)).id);
    };
    await Promise.all(Array.from({ length: STARTS_AT_ONCE }, starter));
    return ids;
  }

  try {
    return await use({ server, client, addWorker, startRuns });
  } finally {
    await Promise.all(workers.map((worker) => endProcess(worker, "SIGKILL")));
    await server.stop();
  }
}
