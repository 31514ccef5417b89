import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "./scratch";

/**
 * A user's machine: an empty home folder, and an environment with nothing else of ours but the PATH. So no test can find
 * the real configuration of an MCP client or a coding agent.
 */
export function createLaptop() {
  const home = scratchFolder();
  const env = { PATH: process.env.PATH, HOME: home, npm_config_update_notifier: "false" };

  function start(command: string, args: string[], more = {}) {
    const child = spawn(command, args, { cwd: home, env: { ...env, ...more }, detached: true });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
      });
    }
    const exited = new Promise<number | null>((resolve) => child.once("close", resolve));
    return {
      type: (text: string) => child.stdin.write(text),
      output: () => output,
      exited,
      async finish(input = "") {
        child.stdin.end(input);
        return { code: await exited, output };
      },
      async kill(signal = "SIGKILL") {
        if (child.exitCode === null) process.kill(-child.pid, signal);
        await exited;
      },
    };
  }

  return {
    home,
    start,
    /** An interactive bash on a real terminal, which `script` provides. */
    terminal: () => start("script", ["--quiet", "--return", "--command", "bash --norc", "/dev/null"], { TERM: "dumb" }),
    read: (path: string) => (existsSync(join(home, path)) ? readFileSync(join(home, path), "utf8") : undefined),
    write(path: string, contents: string | Buffer) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), contents);
      return join(home, path);
    },
  };
}
