import { once } from "node:events";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { endProcess, spawnNode } from "@/server/shared/child-process";
import { briefProcessFlags } from "./economies";
import { scratchFolder } from "./scratch";

const bundles = new Map<string, Promise<string>>();

export async function bundleWorker(entry: string, plugins: Plugin[] = []) {
  const outfile = join(scratchFolder(), "worker.mjs");
  await build({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
    plugins,
  });
  return outfile;
}

export type TestWorker = Awaited<ReturnType<typeof startWorker>>;

/** A real worker process that runs the agents in ./agents, or those of `entry`. Resolves once it has registered. */
export async function startWorker(
  env: Record<string, string | undefined>,
  entry = join(import.meta.dirname, "agents/main.ts"),
) {
  if (!bundles.has(entry)) bundles.set(entry, bundleWorker(entry));
  const child = spawnNode([...briefProcessFlags(), await bundles.get(entry)], env);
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
