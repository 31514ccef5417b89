import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

// The set-up scripts run before anything is installed, so they import only Node's own modules.

export const root = fileURLToPath(new URL("..", import.meta.url));

process.env.NEXT_TELEMETRY_DISABLED = "1";
process.env.PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);

/** The exit code of a check that cannot run on this machine. */
export const SKIPPED = 77;

/** @param {string} message */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a program in the checkout, and ends this process if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} options
 */
export function run(command, args, options = {}) {
  const { status } = spawnSync(command, args, {
    cwd: root,
    stdio: "inherit",
    shell: process.platform === "win32",
    ...options,
  });
  if (status !== 0) fail(`Failed: ${[command, ...args].join(" ")}`);
}

/** For set-up steps, whose output goes to standard error so that `npm pack` prints only its own answer. */
export const asSetUp = { stdio: ["ignore", 2, 2] };
