import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { root, run } from "./commands.js";
import { installIfStale } from "./install.js";
import { buildIfStale } from "./targets.js";

const newest = "test/newest";
/** What runs when the command line names no file. */
const usualTests = [newest, "sdk/src", "test/sdk/adapters/differential"];

/**
 * A copy of the checkout whose own `node_modules` has links to the newest releases, and nothing else. Every other
 * package is found further up, in the checkout. So Vitest, esbuild, the type checker and Node.js all load the same
 * releases, and none of them has to be told.
 */
function copyOfCheckout() {
  const copy = mkdtempSync(join(root, ".cache/newest-"));
  process.once("exit", () => rmSync(copy, { recursive: true, force: true }));
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
  for (const path of [...String(listed).split("\0"), "sdk/dist", "dist/pausepoint-sdk.tgz"]) {
    if (path && existsSync(join(root, path))) cpSync(join(root, path), join(copy, path), { recursive: true });
  }
  const { dependencies } = JSON.parse(readFileSync(join(root, newest, "package.json"), "utf8"));
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(copy, "node_modules", name)), { recursive: true });
    symlinkSync(join(root, newest, "node_modules", name), join(copy, "node_modules", name));
  }
  symlinkSync(join(root, "node_modules/.bin"), join(copy, "node_modules/.bin"));
  return copy;
}

installIfStale();
await buildIfStale(["sdk"]);
const nodeFolder = String(execFileSync("bash", ["scripts/image-node"], { cwd: root })).trim();
if (nodeFolder) {
  process.env.PATH = [nodeFolder, process.env.PATH].join(delimiter);
  installIfStale(newest);
  const chosen = process.argv.length > 2 ? process.argv.slice(2) : usualTests;
  run("vitest", ["run", "--config", `${newest}/vitest.config.ts`, ...chosen], { cwd: copyOfCheckout() });
}
