import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Python } from "@/test/support/python";
import type { Surface } from "./shape";

/** What the Python package in this folder, which has its pyproject.toml, gives to the programs that import it. */
export async function readPython(folder: string, python: Python): Promise<Surface> {
  const env = { ...process.env, PYTHONPATH: join(folder, "src") };
  const { stdout } = await promisify(execFile)(python.command, [join(import.meta.dirname, "read_python.py")], { env });
  const surface: Surface = JSON.parse(stdout);
  const versions = /^requires-python = "(.+)"$/m.exec(readFileSync(join(folder, "pyproject.toml"), "utf8"))?.[1];
  surface.sections.python[`pausepoint on Python ${versions}`] = {};
  return surface;
}
