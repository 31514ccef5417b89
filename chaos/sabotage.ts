import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Plugin } from "esbuild";
import { bundleServer } from "@/scripts/bundle-server.js";
import type { Python } from "@/test/support/python";
import { folderUntilExit } from "@/test/support/scratch";

const root = join(import.meta.dirname, "..");

/** A change to the source of the server or an SDK. Only a temporary bundle or copy ever has it. */
export interface Patch {
  file: string;
  find: string;
  replace: string;
}

export function patchedSource({ file, find, replace }: Patch): string {
  const parts = readFileSync(join(root, file), "utf8").split(find);
  if (parts.length !== 2) throw new Error(`Cannot patch ${file}: it must have "${find}" exactly once.`);
  return parts.join(replace);
}

export const isOfPython = ({ file }: Patch): boolean => file.endsWith(".py");

/** For esbuild. A file takes one patch at most. */
export function sabotage(patches: Patch[]): Plugin {
  const sources = new Map(patches.map((patch) => [join(root, patch.file), patchedSource(patch)]));
  return {
    name: "sabotage",
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const contents = sources.get(path);
        return contents === undefined ? undefined : { contents, loader: "ts" };
      }),
  };
}

/** A Python that imports a patched copy of the SDK, in a folder that is removed when this process ends. */
export function pythonWith(python: Python, patches: Patch[]): Python {
  const [source, copy] = ["sdk-python/src", folderUntilExit(join(root, ".cache"), "sabotaged-")];
  cpSync(join(root, source), copy, { recursive: true, filter: (path) => !path.endsWith("__pycache__") });
  for (const patch of patches) writeFileSync(join(copy, relative(source, patch.file)), patchedSource(patch));
  return { ...python, env: { ...python.env, PYTHONPATH: copy } };
}

/** Builds a server in a folder that is removed when this process ends. Returns the path of its main script. */
export async function buildServerWith(plugin: Plugin): Promise<string> {
  const folder = folderUntilExit(join(root, ".cache"), "sabotaged-");
  await bundleServer(folder, [plugin]);
  return join(folder, "main.js");
}
