import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { asSetUp, fail, root, run } from "./commands.js";

/** @returns {Record<string, { version: string, optional?: boolean }>} */
function lockedPackages(/** @type {string} */ file) {
  const path = join(root, file);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** @param {string} folder Of a package in the checkout. */
export function installIfStale(folder = ".") {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    fail(`Pausepoint needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  }
  const installed = lockedPackages(join(folder, "node_modules/.package-lock.json"));
  const isStale = Object.entries(lockedPackages(join(folder, "package-lock.json"))).some(
    ([path, { version, optional }]) =>
      installed[path] ? installed[path].version !== version : path !== "" && !optional,
  );
  if (!isStale) return;
  console.error("Installing dependencies…");
  // No dependency needs its install script, and ours would build what the caller may not want.
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
    ...asSetUp,
    cwd: join(root, folder),
  });
}
