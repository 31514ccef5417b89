import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";

const TIMEOUT_MS = 180_000;
const PROMPT = /^exit code (\d+)\n/m;

/** A shell that takes pasted commands one after another, and keeps its folder and variables between them. */
export class Terminal {
  #shell;
  #printed = "";

  constructor(/** @type {string} */ cwd, /** @type {NodeJS.ProcessEnv} */ env) {
    // Its own process group lets Ctrl-C reach the command that is running, as it does in a real terminal.
    this.#shell = spawn("bash", { cwd, env, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    this.#shell.stdout.setEncoding("utf8").on("data", (text) => {
      this.#printed += text;
    });
    this.#shell.stdin.write("exec 2>&1; trap : INT\n");
  }

  /** What the commands that were pasted last have printed so far. */
  get output() {
    return stripVTControlCharacters(this.#printed.replace(PROMPT, "").replaceAll("\r", ""));
  }

  /** Undefined while they are still running. */
  get exitCode() {
    const [, code] = PROMPT.exec(this.#printed) ?? [];
    return code === undefined ? undefined : Number(code);
  }

  /** Takes one command on each line, and stops at the first that fails. */
  paste(/** @type {string} */ commands) {
    this.#printed = "";
    this.#shell.stdin.write(`{ ${commands.trim().split("\n").join(" &&\n")}\n} </dev/null; echo "exit code $?"\n`);
  }

  async waitUntil(/** @type {string} */ what, /** @type {() => boolean} */ isSo) {
    const deadline = Date.now() + TIMEOUT_MS;
    while (!isSo()) {
      if (this.exitCode !== undefined || Date.now() > deadline)
        throw new Error(`Expected ${what}\nThe terminal has:\n${this.#printed}`);
      await setTimeout(50);
    }
  }

  async pressCtrlC() {
    this.#signal("SIGINT");
    await this.waitUntil("Ctrl-C to end the command.", () => this.exitCode !== undefined);
  }

  async close() {
    const closed = once(this.#shell, "close");
    this.#signal("SIGKILL");
    await closed;
  }

  #signal(/** @type {NodeJS.Signals} */ signal) {
    if (this.#shell.pid) process.kill(-this.#shell.pid, signal);
  }
}
