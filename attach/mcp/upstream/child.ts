import { addAbortListener, once } from "node:events";
import { spawn } from "cross-spawn";
import { log } from "@/attach/mcp/shared/log";
import { pipeTransport } from "@/attach/mcp/shared/pipe-transport";
import { messageOf } from "@/sdk/src/support/text";
import { within } from "@/sdk/src/support/time";
import { type LinkEvents, type OpenLink, UpstreamError } from "./link";

/** With one of these, a tool could speak to the gate or to the gateway in its agent's name. */
const TOKENS = /^PAUSEPOINT_(\w+_)?TOKEN$/i;

/** How long a server gets to exit after its input is closed, and again after SIGTERM. */
const EXIT_MS = 2000;

async function start(command: string, args: string[], { onMessage, onLost }: LinkEvents) {
  const env = { ...process.env };
  for (const name of Object.keys(env)) if (TOKENS.test(name)) delete env[name];
  const child = spawn(command, args, { env, stdio: ["pipe", "pipe", "inherit"], windowsHide: true });
  const exited = new Promise<true>((resolve) => child.once("exit", () => resolve(true)));
  await once(child, "spawn");
  const transport = pipeTransport(child.stdout, child.stdin);
  const complain = (error: Error) => log(`${command}: ${messageOf(error).slice(0, 300)}`);
  child.on("error", complain).stdin.on("error", complain);
  transport.onerror = complain;
  transport.onmessage = (message) => onMessage(message);
  transport.onclose = () => onLost(`The MCP server (${command}) has exited.`);
  await transport.start();
  return { child, exited, transport };
}

/** `terminated` aborts when the gateway gets a signal to stop. The child gets its own only once the link is closed. */
export function childLink(command: string, args: string[], terminated: AbortSignal): OpenLink {
  return (events) => {
    const started = start(command, args, events).catch((error) => {
      const reason = `The MCP server (${command}) could not be started: ${messageOf(error)}.`;
      // The requests that wait for the start must first learn that they were never sent.
      setImmediate(events.onLost, reason);
      throw new UpstreamError(reason, { mayHaveActed: false });
    });
    const running = started.catch(() => undefined);

    return {
      isHttp: false,
      async send(message) {
        const { transport } = await started;
        await transport.send(message).catch(() => {
          throw new UpstreamError(`The MCP server (${command}) has exited.`, { mayHaveActed: false });
        });
      },
      async close() {
        const { child, exited } = (await running) ?? {};
        if (!child || !exited) return;
        child.stdin.end();
        // Whoever sent the signal may follow it with SIGKILL, which would leave the child behind.
        const forwarding = addAbortListener(terminated, () => child.kill());
        for (const signal of ["SIGTERM", "SIGKILL"] as const) if (!(await within(EXIT_MS, exited))) child.kill(signal);
        forwarding[Symbol.dispose]();
      },
    };
  };
}
