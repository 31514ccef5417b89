import { setMaxListeners } from "node:events";
import type { McpFlags } from "./command";
import { listen } from "./serve/listener";
import { serveStdio } from "./serve/stdio";
import { gatewayOptions, listenOptions } from "./settings";

export async function startGateway(command: string[], flags: McpFlags): Promise<void> {
  const terminated = new AbortController();
  setMaxListeners(0, terminated.signal);
  const gateway = gatewayOptions(command, flags, terminated.signal);
  const listening = listenOptions(flags);
  // A second signal does not cut the drain short, since a launcher such as npx passes on one that has already arrived.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => terminated.abort());
  // A client that has gone takes its end of this pipe with it, and the drain must go on.
  process.stderr.on("error", () => {});
  process.exit(
    await (listening ? listen(gateway, listening, terminated.signal) : serveStdio(gateway, terminated.signal)),
  );
}
