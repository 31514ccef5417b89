import { join } from "node:path";
import { type Patch, sabotage } from "@/chaos/sabotage";
import { scenarios } from "@/conformance/scenarios";
import { briefProcessFlags } from "@/test/support/economies";
import { findPython } from "@/test/support/python";
import { bundleWorker } from "@/test/support/worker";

const folder = join(import.meta.dirname, "../../../conformance/workers");
const found = await findPython();

export const python = found && { argv: [found.command, join(folder, "worker.py")], env: found.env };

export async function typescriptWorker(patches: Patch[] = []) {
  const bundle = await bundleWorker(join(folder, "worker.ts"), [sabotage(patches)]);
  return { argv: [process.execPath, ...briefProcessFlags(), bundle] };
}

export const named = (wanted: string) => scenarios.find(({ name }) => name === wanted);
