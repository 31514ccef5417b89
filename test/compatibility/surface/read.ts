import { join } from "node:path";
import { cliBundle } from "@/test/support/cli";
import type { Python } from "@/test/support/python";
import type { TestServer } from "@/test/support/server";
import { readCommands } from "./command-line";
import { readPackage } from "./package";
import { readPython } from "./python";
import { readServer } from "./server";
import { readSettings } from "./settings";
import type { Surface } from "./shape";

/** The targets of the build that `readSurface` reads, or that the server hands out. */
export const packageTargets = ["sdk", "python", "attach"];

/**
 * Everything that a checkout promises, but without `python` nothing of its Python SDK. Its `packageTargets` must be
 * built, and `server` and `cliBundle()` must be its own.
 */
export async function readSurface(checkout: string, server: TestServer, python?: Python): Promise<Surface> {
  const fromServer = await readServer(server);
  const fromPackage = await readPackage(checkout);
  const commands = await readCommands(checkout, await cliBundle());
  const settings = await readSettings(checkout);
  const fromPython = python && (await readPython(join(checkout, "sdk-python"), python));
  return {
    sections: { ...fromServer.sections, commands, settings, ...fromPackage.sections, ...fromPython?.sections },
    definitions: { ...fromServer.definitions, ...fromPackage.definitions, ...fromPython?.definitions },
  };
}
