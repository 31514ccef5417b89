import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { fail, root } from "./commands.js";
import { findFolderCycle } from "./folder-cycles.js";

const checked = [
  "app",
  "attach",
  "bench",
  "chaos",
  "components",
  "conformance",
  "db",
  "e2e",
  "examples",
  "lib",
  "sdk/src",
  "server",
  "test",
];

// Nothing imports a test, so a test may import from anywhere.
const isSource = (/** @type {string} */ file) =>
  /\.tsx?$/.test(file) && !/node_modules|\.(test|test-d|test-support|spec)\.tsx?$/.test(file);

const files = new Set(
  checked
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
    .map((file) => file.replaceAll(sep, "/"))
    .filter(isSource),
);

/** Imports of types count too: a reader has to follow them just the same. */
function importsOf(/** @type {string} */ file) {
  const found = readFileSync(join(root, file), "utf8").matchAll(/(?:from|import)[ (]"((?:@|\.{1,2})\/[^"]*|\.{1,2})"/g);
  return [...found].flatMap(([, path]) => {
    const stem = path.startsWith("@/") ? path.slice(2) : posix.join(posix.dirname(file), path);
    const target = ["", ".ts", ".tsx", "/index.ts"].map((end) => stem + end).find((each) => files.has(each));
    return target ? [[file, target]] : [];
  });
}

const imports = [...files].flatMap(importsOf);
const cycle = findFolderCycle(imports);
if (cycle) fail(`These imports make a cycle between folders:\n  ${cycle.join("\n  ")}`);
console.log(`No cycle between folders, in ${imports.length} imports of ${files.size} files.`);
