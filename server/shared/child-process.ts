import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";

/** Makes the child exit when its IPC channel closes, which happens however the parent dies, `kill -9` included. */
const exitWithParent = `data:text/javascript,${encodeURIComponent(
  'process.on("disconnect", () => process.exit(1)); process.channel?.unref();',
)}`;

/**
 * Starts a Node.js process that cannot outlive this one. Its output is piped. `under` is a wrapper command, such as
 * `nsenter`, that must replace itself with Node.js so that the process id stays the same.
 */
export function spawnNode(
  args: string[],
  env: Record<string, string | undefined>,
  { detached = false, under = [] as string[] } = {},
): ChildProcess {
  const [program, ...rest] = [...under, process.execPath, "--import", exitWithParent, ...args];
  return spawn(program as string, rest, {
    env: env as NodeJS.ProcessEnv,
    detached,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
}

/** Gives the exit code, which is `null` if a signal ended the process. */
export async function endProcess(child: ChildProcess, signal: NodeJS.Signals): Promise<number | null> {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, "exit");
  }
  return child.exitCode;
}
