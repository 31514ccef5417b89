import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** This code runs as source and from bundles at several depths, so it searches upwards for a file that always ships. */
function findPackageRoot(folder: string): string {
  if (existsSync(join(folder, "bin", "pausepoint.js"))) return folder;
  if (dirname(folder) === folder) throw new Error("Pausepoint's own files are missing. Install it again.");
  return findPackageRoot(dirname(folder));
}

export const packageRoot = findPackageRoot(dirname(fileURLToPath(import.meta.url)));
