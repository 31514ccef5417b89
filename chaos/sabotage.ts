import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { bundleServer } from "@/scripts/bundle-server.js";
import { folderUntilExit } from "@/test/support/scratch";

const root = join(import.meta.dirname, "..");

/** A change to the source of the server or the SDK. Only a temporary bundle ever has it. */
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

/** Builds a server in a folder that is removed when this process ends. Returns the path of its main script. */
export async function buildServerWith(plugin: Plugin): Promise<string> {
  const folder = folderUntilExit(join(root, ".cache"), "sabotaged-");
  await bundleServer(folder, [plugin]);
  return join(folder, "main.js");
}
