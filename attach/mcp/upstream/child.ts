import { addAbortListener } from "node:events";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { log } from "@/attach/mcp/shared/log";
import { messageOf } from "@/sdk/src/support/text";
import { type OpenLink, UpstreamError } from "./link";

/** With one of these, a tool could speak to the gate or to the gateway in its agent's name. */
const TOKENS = /^PAUSEPOINT_(\w+_)?TOKEN$/i;

function childEnvironment(): Record<string, string> {
  const kept = Object.entries(process.env).filter(([name]) => !TOKENS.test(name));
  return Object.fromEntries(kept) as Record<string, string>;
}

/** `terminated` aborts when the gateway gets a signal to stop. The child gets its own only once the link is closed. */
export function childLink(command: string, args: string[], terminated: AbortSignal): OpenLink {
  return ({ onMessage, onLost }) => {
    const env = childEnvironment();
    const transport = new StdioClientTransport({ command, args, env, maxBufferSize: gatewayLimits.messageBytes });
    transport.onmessage = (message) => onMessage(message);
    transport.onerror = (error) => log(`${command}: ${messageOf(error).slice(0, 300)}`);
    const started = transport.start().then(
      () => {
        transport.onclose = () => onLost(`The MCP server (${command}) has exited.`);
      },
      (error) => {
        const reason = `The MCP server (${command}) could not be started: ${messageOf(error)}.`;
        // The requests that wait for the start must first learn that they were never sent.
        setImmediate(onLost, reason);
        throw new UpstreamError(reason, { mayHaveActed: false });
      },
    );
    started.catch(() => {});

    return {
      isHttp: false,
      async send(message) {
        await started;
        await transport.send(message).catch(() => {
          throw new UpstreamError(`The MCP server (${command}) has exited.`, { mayHaveActed: false });
        });
      },
      async close() {
        const { pid } = transport;
        const closed = transport.close();
        // Whoever sent the signal may follow it with SIGKILL, which would leave the child behind.
        const forwarding = addAbortListener(terminated, () => {
          try {
            if (pid !== null) process.kill(pid);
          } catch {
            // It has exited already.
          }
        });
        await closed;
        forwarding[Symbol.dispose]();
      },
    };
  };
}
