// Runs test/real-agents/ against the makers' own programs. They are large and not ours to ship, so they are installed
// outside the checkout.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

installIfStale();
await buildIfStale(["attach"]);

const kept = process.env.REAL_AGENTS_DIR;
const folder = kept ? resolve(kept) : mkdtempSync(join(tmpdir(), "pausepoint-real-agents-"));
if (!kept) process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
const packages = ["@anthropic-ai/claude-code@latest", "@openai/codex@latest"];
run("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", ...packages]);
run("npm", ["ls", "--prefix", folder]);

const withOnlyLoopback = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const tests = ["vitest", "run", "--config", "test/real-agents/vitest.config.ts", ...process.argv.slice(2)];
run("unshare", [...withOnlyLoopback, ...tests], { env: { ...process.env, REAL_AGENTS_DIR: folder } });
