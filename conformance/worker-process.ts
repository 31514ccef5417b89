import { spawn } from "node:child_process";

export interface WorkerCommand {
  /** The program and its arguments. */
  argv: string[];
  cwd?: string;
  env?: Record<string, string>;
}

export type WorkerProcess = ReturnType<typeof startWorkerProcess>;

const LONGEST_OUTPUT = 4000;

/** Runs the command beside a watcher, which kills the whole group when our pipe closes, however this process ends. */
const WATCHED = `exec 3<&0; (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-`;

/** The worker has a process group of its own, so that signals reach it behind a launcher such as `go run`. */
export function startWorkerProcess(command: WorkerCommand, settings: Record<string, string>) {
  // A developer's own settings must never point the worker at a real server.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("PAUSEPOINT_"));
  const child = spawn("sh", ["-c", WATCHED, "sh", ...command.argv], {
    cwd: command.cwd,
    env: { ...Object.fromEntries(inherited), ...command.env, ...settings } as NodeJS.ProcessEnv,
    detached: true,
  });
  let output = "";
  let ending: string | undefined;
  let mayEnd = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-LONGEST_OUTPUT);
    });
  }
  child.once("error", (error) => {
    ending = error.message;
  });
  child.once("close", (code, signal) => {
    ending ??= signal ?? `code ${code}`;
  });

  function signal(name: NodeJS.Signals): void {
    mayEnd ||= name === "SIGKILL" || name === "SIGTERM";
    try {
      if (child.pid && !ending) process.kill(-child.pid, name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }

  return {
    signal,
    /** The end of what it has printed. */
    output: () => output,
    /** How it ended, such as "code 0", once it has. */
    ending: () => ending,
    hasCrashed: () => ending !== undefined && !mayEnd,
  };
}
