import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { announce, stopWhenAsked } from "../support/lifetime.ts";
import { startReceiver } from "./server.ts";

try {
  const { values } = parseArgs({ options: { dir: { type: "string" }, port: { type: "string", default: "0" } } });
  const dir = values.dir ?? (await mkdtemp(join(tmpdir(), "pausepoint-receiver-")));
  const { url, close } = await startReceiver({ dir, port: Number(values.port) });
  stopWhenAsked(close);
  console.log(url);
  announce({ type: "ready", url });
} catch (error) {
  console.error(`The receiver cannot start: ${(error as Error).message}`);
  process.exit(1);
}
