import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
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

/** Runs the script, and exits when standard input closes, which happens however the parent dies. */
const runUntilParentEnds = `
import os, runpy, sys, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
del sys.argv[0]
if sys.path[0] == "":
    del sys.path[0]
runpy.run_path(sys.argv[0], run_name="__main__")
`;

/** Starts a Python script that cannot outlive this process, and that writes no bytecode. Its output is piped. */
export function spawnPython(
  python: string,
  script: string,
  env: Record<string, string | undefined>,
  { detached = false } = {},
): ChildProcessWithoutNullStreams {
  return spawn(python, ["-B", "-c", runUntilParentEnds, script], { env: env as NodeJS.ProcessEnv, detached });
}

/** Gives the exit code, which is `null` if a signal ended the process. */
export async function endProcess(child: ChildProcess, signal: NodeJS.Signals): Promise<number | null> {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, "exit");
  }
  return child.exitCode;
}
