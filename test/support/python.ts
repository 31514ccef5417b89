import { join } from "node:path";
import { root } from "@/scripts/commands.js";
import { pythonOf } from "@/scripts/python-environments.js";

export interface Python {
  /** The interpreter. */
  command: string;
  /** Settings to add to a process's own, so that it imports the SDK from today's source and prints at once. */
  env: Record<string, string>;
}

/**
 * The Python that runs the SDK's workers, which is set up the first time. Where there can be none, it says why and gives
 * nothing, and under CI it throws.
 */
export async function findPython(environment: "oldest" | "recent" = "oldest"): Promise<Python | undefined> {
  const command = await pythonOf(environment);
  if (!command) return undefined;
  return { command, env: { PYTHONPATH: join(root, "sdk-python/src"), PYTHONUNBUFFERED: "1" } };
}
