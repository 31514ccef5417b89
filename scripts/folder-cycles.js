import { posix } from "node:path";

/** `lib` only gathers layers, so each folder in it counts as a folder at the top. */
function foldersAbove(/** @type {string} */ file) {
  const names = file.split("/").slice(0, -1);
  const folders = names.map((_, depth) => `${names.slice(0, depth + 1).join("/")}/`);
  return folders[0] === "lib/" && folders.length > 1 ? folders.slice(1) : folders;
}

/**
 * The two neighbours between which an import passes, each with all that is inside it. The files that sit directly in a
 * folder count as one more neighbour of its subfolders, so they must all be above a subfolder, or all below it.
 * @param {string} from
 * @param {string} to
 */
function neighboursOf(from, to) {
  const [a, b] = [from, to].map((file) => [...foldersAbove(file), `${posix.dirname(file)}/*`]);
  const depth = a.findIndex((folder, at) => folder !== b[at]);
  return depth === -1 ? undefined : [a[depth], b[depth]];
}

/**
 * Finds a cycle between folders, and gives one import for each of its steps. Biome sees only cycles between files.
 * @param {[from: string, to: string][]} imports Paths from the root of the checkout.
 * @returns {string[] | undefined}
 */
export function findFolderCycle(imports) {
  /** @type {Map<string, Map<string, string>>} */
  const steps = new Map();
  for (const [from, to] of imports) {
    const [a, b] = neighboursOf(from, to) ?? [];
    if (a) steps.set(a, (steps.get(a) ?? new Map()).set(b, `${from} imports ${to}`));
  }

  const cleared = new Set();
  /** @returns {string[] | undefined} */
  function walk(/** @type {string} */ folder, /** @type {{ folder: string, step: string }[]} */ path) {
    const start = path.findIndex((each) => each.folder === folder);
    if (start !== -1) return path.slice(start).map(({ step }) => step);
    if (cleared.has(folder)) return undefined;
    for (const [next, step] of steps.get(folder) ?? []) {
      const cycle = walk(next, [...path, { folder, step }]);
      if (cycle) return cycle;
    }
    cleared.add(folder);
    return undefined;
  }
  return [...steps.keys()].map((folder) => walk(folder, [])).find(Boolean);
}
