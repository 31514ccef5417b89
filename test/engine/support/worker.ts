import { once } from "node:events";
import { join } from "node:path";
import { build } from "esbuild";
import { endProcess, spawnNode } from "@/server/child-process";
import { scratchFolder } from "@/test/support/scratch";

let bundling: Promise<string> | undefined;

async function bundle() {
  const outfile = join(scratchFolder(), "worker.mjs");
  await build({
    entryPoints: [join(import.meta.dirname, "../agents/main.ts")],
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  return outfile;
}

export type TestWorker = Awaited<ReturnType<typeof startWorker>>;

/** A real worker process that runs the agents in ../agents. Resolves once it has registered. */
export async function startWorker(env: Record<string, string | undefined>) {
  bundling ??= bundle();
  const child = spawnNode([await bundling], env);
  let output = "";
  child.stderr?.on("data", (text) => {
    output += text;
  });
  const died = once(child, "exit").then(() => Promise.reject(new Error(`The worker ended:\n${output}`)));
  await Promise.race([once(child, "message"), died]);
  return {
    output: () => output,
    kill: () => endProcess(child, "SIGKILL"),
    /** As a deploy would: `worker.stop()`. Gives the exit code. */
    stop: () => endProcess(child, "SIGTERM"),
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
  };
}
