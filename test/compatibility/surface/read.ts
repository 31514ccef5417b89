import { cliBundle } from "@/test/support/cli";
import type { TestServer } from "@/test/support/server";
import { readCommands } from "./command-line";
import { readPackage } from "./package";
import { readServer } from "./server";
import { readSettings } from "./settings";
import type { Surface } from "./shape";

/** Everything that a checkout promises. Its SDK must be built, and `server` and `cliBundle()` must be its own. */
export async function readSurface(checkout: string, server: TestServer): Promise<Surface> {
  const fromServer = await readServer(server);
  const fromPackage = await readPackage(checkout);
  const commands = await readCommands(checkout, await cliBundle());
  const settings = await readSettings(checkout);
  return {
    sections: { ...fromServer.sections, commands, settings, ...fromPackage.sections },
    definitions: { ...fromServer.definitions, ...fromPackage.definitions },
  };
}
