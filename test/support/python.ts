import { execFileSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { root } from "@/scripts/commands.js";
import { pythonOf } from "@/scripts/python-environments.js";
import { scratchFolder } from "./scratch";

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

/**
 * Settings under which `python3` is this Python, and pip reaches no index. It finds only wheels of the SDK's dependency
 * and its build backend, and of what those need.
 */
export function offlinePip({ command }: Python): Record<string, string> {
  const wheels = scratchFolder();
  execFileSync(command, [join(import.meta.dirname, "repack_wheels.py"), wheels, "httpx", "hatchling"]);
  return {
    PATH: [dirname(command), process.env.PATH].join(delimiter),
    PIP_CONFIG_FILE: "/dev/null",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    PIP_FIND_LINKS: wheels,
    PIP_NO_INDEX: "1",
  };
}
