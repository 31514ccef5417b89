/** The demo's attached agents: a shell script that uses the gate API, and an MCP client behind the real gateway. */
import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { packageRoot } from "@/lib/package-root";
import { endProcess } from "@/server/shared/child-process";
import { pathOfBundle, supervise } from "./supervise";

type Env = Record<string, string>;

const BETWEEN_SCRIPTS_MS = 3000;
const COMMAND_NOT_FOUND = 127;

/** Runs the script again whenever it ends. If the demo is killed, the script ends at its next request. */
function repeatScript(env: Env): { stop(): Promise<unknown> } {
  let child: ChildProcess | undefined;
  let next: NodeJS.Timeout | undefined;
  let isStopping = false;

  function giveUp() {
    child = undefined;
    console.log("The agent archiver is left out, because it needs sh and curl.");
  }

  function start() {
    child = spawn("sh", [join(packageRoot, "examples/attached/archive.sh")], {
      // curl would send even these local requests, and the token, to a proxy that the shell names.
      env: { ...process.env, ...env, no_proxy: "*" },
      // Ctrl-C must not reach a curl that is in the middle of an effect.
      detached: true,
      stdio: "ignore",
    });
    child.once("error", giveUp);
    child.once("exit", (code) => {
      if (code === COMMAND_NOT_FOUND) giveUp();
      else if (!isStopping) next = setTimeout(start, BETWEEN_SCRIPTS_MS);
    });
  }

  start();
  return {
    async stop() {
      isStopping = true;
      clearTimeout(next);
      if (child) await endProcess(child, "SIGTERM");
    },
  };
}

export async function startAttachedAgents(env: Env): Promise<{ stop(): Promise<unknown> }> {
  const gateway = [pathOfBundle("main.js"), "mcp", "--agent", "help-desk", "--label", "team=support", "--trust-hints"];
  const helpDesk = await supervise({
    name: "help-desk",
    bundle: "demo-help-desk.js",
    args: () => [process.execPath, ...gateway, "--", process.execPath, pathOfBundle("demo-ticket-server.js")],
    env,
  });
  const script = repeatScript(env);
  return { stop: () => Promise.all([helpDesk.stop(), script.stop()]) };
}
