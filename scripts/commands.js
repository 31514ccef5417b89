import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

// The set-up scripts run before anything is installed, so they import only Node's own modules.

export const root = fileURLToPath(new URL("..", import.meta.url));

process.env.NEXT_TELEMETRY_DISABLED = "1";
process.env.PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);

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

/**
 * Runs two programs at once, and ends this process if either fails. The second's output follows the first's.
 * @param {string[]} first
 * @param {string[]} second
 */
export async function runSideBySide(first, second) {
  const heldBack = [];
  const start = ([command, ...args], output) =>
    spawn(command, args, { cwd: root, stdio: ["ignore", output, output], shell: process.platform === "win32" });
  const children = [start(first, "inherit"), start(second, "pipe")];
  for (const stream of [children[1].stdout, children[1].stderr]) stream.on("data", (chunk) => heldBack.push(chunk));
  const ends = await Promise.all(children.map((child) => once(child, "close")));
  await new Promise((resolve) => process.stdout.write(Buffer.concat(heldBack), resolve));
  const failed = [first, second].filter((_, index) => ends[index][0] !== 0);
  if (failed.length > 0) fail(`Failed: ${failed.map((command) => command.join(" ")).join(", ")}`);
}

/** For set-up steps, whose output goes to standard error so that `npm pack` prints only its own answer. */
export const asSetUp = { stdio: ["ignore", 2, 2] };
