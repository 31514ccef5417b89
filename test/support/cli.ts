import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import { bundleServer } from "@/scripts/bundle-server.js";
import { spawnNode } from "@/server/shared/child-process";
import { briefProcessFlags, serverFlags } from "./economies";
import { cacheFolder } from "./embedded-template";
import { folderUntilExit } from "./scratch";
import { waitFor } from "./wait";

export type Env = Record<string, string | undefined>;

/** The `pausepoint` command, bundled from today's source once for the whole test run. */
export async function cliBundle(): Promise<string> {
  if (!process.env.PAUSEPOINT_TEST_CLI) {
    const folder = folderUntilExit(cacheFolder, "server-");
    await bundleServer(folder);
    process.env.PAUSEPOINT_TEST_CLI = join(folder, "launcher.cjs");
  }
  return process.env.PAUSEPOINT_TEST_CLI;
}

export interface CliProcess {
  child: ChildProcess;
  /** Standard output and standard error so far. */
  output(): string;
  /** The exit code, once all the output has been read. */
  exited: Promise<number | null>;
  waitForOutput(pattern: RegExp): Promise<RegExpExecArray>;
}

export async function runCli(
  args: string[],
  env: Env = {},
  under: string[] = [],
  command?: string,
): Promise<CliProcess> {
  // A developer's own settings must never point a test at a real database.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PAUSEPOINT_|(DATABASE_URL|HOST|PORT)$)/.test(name),
  );
  const flags = args[0] === "serve" || args[0] === "demo" ? serverFlags() : briefProcessFlags();
  const child = spawnNode(
    [...flags, command ?? (await cliBundle()), ...args],
    { ...Object.fromEntries(inherited), ...env },
    { under },
  );
  let output = "";
  let hasEnded = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  const exited = new Promise<number | null>((resolve) => child.once("close", resolve)).finally(() => {
    hasEnded = true;
  });
  const waitForOutput = (pattern: RegExp) =>
    waitFor(String(pattern), () => {
      const match = pattern.exec(output);
      if (!match && hasEnded) throw new Error(`The process ended before it printed ${pattern}`);
      return match;
    }).catch((error) => {
      throw new Error(`${error.message}. Its output:\n${output}`);
    });
  return { child, output: () => output, exited, waitForOutput };
}
