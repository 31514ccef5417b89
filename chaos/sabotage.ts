import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "esbuild";
import { bundleServer } from "@/scripts/bundle-server.js";
import { folderUntilExit } from "@/test/support/scratch";
import type { Guarantee } from "./check";

const root = join(import.meta.dirname, "..");

export interface Sabotage {
  name: string;
  /** The check that must then object. */
  breaks: Guarantee;
  file: string;
  find: string;
  replace: string;
}

export const sabotages: Sabotage[] = [
  {
    name: "the gate",
    breaks: "the gate",
    file: "lib/domain/run/items/gate.ts",
    // The signal still stops the run. Only the commit that admits an effect no longer looks at the holds.
    find: "isShut(draft) || item.stopping",
    replace: "item.stopping",
  },
  {
    name: "the epoch check",
    breaks: "one owner",
    file: "lib/domain/run/items/apply.ts",
    // Items under an old epoch are taken as the present owner's next ones.
    find: "export function applyItems(",
    replace: `export function applyItems(draft, sender, batch, ...rest) {
      const { workerId, epoch, seq } = draft.run;
      if (workerId === null || batch.epoch === epoch) return applyFenced(draft, sender, batch, ...rest);
      const answer = applyFenced(draft, { ...sender, id: workerId }, { ...batch, epoch, firstSeq: seq + 1 }, ...rest);
      draft.run.seq = seq;
      return { ...answer, epoch: batch.epoch };
    }
    function applyFenced(`,
  },
];

export function sabotagedSource({ name, file, find, replace }: Sabotage): string {
  const parts = readFileSync(join(root, file), "utf8").split(find);
  if (parts.length !== 2) throw new Error(`Cannot take out ${name}: ${file} must have "${find}" exactly once.`);
  return parts.join(replace);
}

/** Builds a server with one safeguard taken out, in a folder that goes when this process ends. Gives its entry. */
export async function buildSabotaged(sabotage: Sabotage): Promise<string> {
  const contents = sabotagedSource(sabotage);
  const plugin: Plugin = {
    name: "sabotage",
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        path === join(root, sabotage.file) ? { contents, loader: "ts" } : undefined,
      ),
  };
  const folder = folderUntilExit(join(root, ".cache"), "sabotaged-");
  await bundleServer(folder, [plugin]);
  return join(folder, "main.js");
}
