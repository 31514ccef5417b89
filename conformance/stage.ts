import { randomBytes } from "node:crypto";
import { z } from "zod";
import { apiOf } from "@/test/support/api";
import { startOutside } from "@/test/support/outside";
import type { TestServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";
import { startProxy } from "@/test/support/worker-proxy";
import { Wire } from "./wire";
import { startWorkerProcess, type WorkerCommand, type WorkerProcess } from "./worker-process";

export const workerSettings = z.strictObject({
  version: z.number().optional(),
  build: z.string().optional(),
  concurrency: z.number().optional(),
  peer: z.boolean().optional(),
});

export interface Cast {
  worker: WorkerCommand;
  /** The worker of a scenario's second agent. Default: `worker`. */
  peer?: WorkerCommand;
}

export type Stage = Awaited<ReturnType<typeof createStage>>;

/** More than the largest assignment that a stream carries. */
const LARGE_TEXT = "é".repeat(200_000);

/** What one scenario has to itself, on a server that others may share. */
export async function createStage(server: TestServer, cast: Cast, timeoutMs: number) {
  const api = apiOf(server);
  const agent = `script-${randomBytes(4).toString("hex")}`;
  const peer = `${agent}-peer`;
  const { token } = await api.post("/tokens", { name: agent, role: "worker", agents: [agent, peer] });
  const wire = new Wire();
  const outside = await startOutside();
  const proxy = await startProxy(server.url, wire);
  const workers: WorkerProcess[] = [];
  /** What a step's placeholders can name. */
  const known: Record<string, unknown> = { agent, peer, large: LARGE_TEXT };

  function checkHealth(): void {
    if (wire.fault) throw new Error(wire.fault);
    const crashed = workers.find((worker) => worker.hasCrashed());
    if (crashed) throw new Error(`a worker ended unasked, with ${crashed.ending()}`);
  }

  /** Waits until `probe` finds nothing wrong. If that never happens, the error is the last thing that it found. */
  async function eventually(probe: () => string | undefined | Promise<string | undefined>): Promise<void> {
    const deadline = performance.now() + timeoutMs;
    const isRight = async () => {
      checkHealth();
      const wrong = await probe();
      if (wrong && performance.now() > deadline) throw new Error(`after ${timeoutMs / 1000} s, ${wrong}`);
      return !wrong;
    };
    await waitFor("a step", isRight, Number.POSITIVE_INFINITY);
  }

  async function startWorker(settings: z.infer<typeof workerSettings>): Promise<void> {
    const { version = 1, build = "first", concurrency = 10 } = settings;
    const worker = startWorkerProcess((settings.peer && cast.peer) || cast.worker, {
      PAUSEPOINT_URL: proxy.url,
      PAUSEPOINT_TOKEN: token,
      CONFORMANCE_AGENT: settings.peer ? peer : agent,
      CONFORMANCE_OUTSIDE: outside.url,
      CONFORMANCE_VERSION: String(version),
      CONFORMANCE_BUILD: build,
      CONFORMANCE_CONCURRENCY: String(concurrency),
    });
    workers.push(worker);
    await eventually(() => (wire.workerIds.size < workers.length ? "the worker has opened no stream" : undefined));
    known.workers = [...wire.workerIds];
  }

  return {
    server,
    api,
    wire,
    outside,
    proxy,
    workers,
    known,
    /** The functions that end a stall or a failure of `outside`, by the request's name. */
    remedies: new Map<string, () => void>(),
    checkHealth,
    eventually,
    startWorker,
    close(): void {
      for (const worker of workers) worker.signal("SIGKILL");
      proxy.close();
      outside.close();
    },
  };
}
