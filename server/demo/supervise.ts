import type { ChildProcess } from "node:child_process";
import { fileURLToPath } from "node:url";
import { StartError } from "@/lib/start-error";
import { endProcess, spawnNode } from "@/server/shared/child-process";

/** A process that ends is restarted after this delay, which is long enough to see on the dashboard that it is gone. */
const restartDelayMs = 5000;

export interface Supervised {
  /** What the first process sent when it was ready. */
  ready: { url?: string };
  stop(): Promise<void>;
}

/** A file that the build puts beside this one. */
type Bundle = "main.js" | "demo-worker.js" | "demo-receiver.js" | "demo-help-desk.js" | "demo-ticket-server.js";

export function pathOfBundle(bundle: Bundle): string {
  return fileURLToPath(new URL(bundle, import.meta.url));
}

interface Program {
  name: string;
  bundle: Bundle;
  args(): string[];
  env?: Record<string, string>;
}

/** Keeps one of the bundles running. */
export function supervise({ name, bundle, args, env }: Program): Promise<Supervised> {
  return keepRunning(
    name,
    // The child is detached, so that Ctrl-C does not stop the receiver while the workers' effects still need it.
    () => spawnNode([pathOfBundle(bundle), ...args()], { ...process.env, ...env }, { detached: true }),
    (child) => new Promise((resolve) => child.once("message", resolve)),
  );
}

/** Starts a process, and another whenever it ends. Resolves when the first is ready, and rejects if it ends before. */
export function keepRunning(
  name: string,
  launch: () => ChildProcess,
  untilReady: (child: ChildProcess) => Promise<Supervised["ready"]>,
): Promise<Supervised> {
  let child: ChildProcess;
  let restart: NodeJS.Timeout | undefined;
  let isStopping = false;
  let hasBeenReady = false;

  async function stop() {
    isStopping = true;
    clearTimeout(restart);
    await endProcess(child, "SIGTERM");
  }

  return new Promise((resolve, reject) => {
    function start() {
      child = launch();
      const { pid } = child;
      child.stdout?.resume();
      child.stderr?.on("data", (text) => process.stderr.write(text));
      child.once("error", reject);
      untilReady(child).then((ready) => {
        hasBeenReady = true;
        console.log(`${name} is running (pid ${pid})`);
        resolve({ ready, stop });
      }, reject);
      child.once("exit", () => {
        if (!hasBeenReady) return reject(new StartError(`The demo's ${name} could not start.`));
        if (isStopping) return;
        console.log(`${name} (pid ${pid}) has ended. A new one starts in ${restartDelayMs / 1000} s.`);
        restart = setTimeout(start, restartDelayMs);
      });
    }
    start();
  });
}
