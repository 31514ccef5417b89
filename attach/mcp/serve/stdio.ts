import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { INVALID_REQUEST, type JSONRPCMessage } from "@modelcontextprotocol/server";
import { Exchange } from "@/attach/mcp/shared/exchange";
import { gatewayLimits } from "@/attach/mcp/shared/limits";
import { log } from "@/attach/mcp/shared/log";
import { errorAnswer, isRequest } from "@/attach/mcp/shared/messages";
import { pipeTransport } from "@/attach/mcp/shared/pipe-transport";
import { within } from "@/sdk/src/support/time";
import { type GatewayOptions, Relay } from "./relay";

const FLUSH_MS = 2000;

/** Serves the one client that started this process. It gives the exit code once that client, or the server, has gone. */
export async function serveStdio(options: GatewayOptions, terminated: AbortSignal): Promise<number> {
  const { stdin, stdout } = process;
  const transport = pipeTransport(stdin, stdout);
  stdout.on("error", () => transport.close());
  function send(message: JSONRPCMessage): void {
    if (stdout.writableLength > gatewayLimits.unreadBytes) void transport.close();
    transport.send(message).catch(() => {});
  }

  let stop = (_exitCode: number): void => {};
  const stopped = new Promise<number>((resolve) => (stop = resolve));
  const relay = new Relay(options, {
    runKey: randomUUID(),
    caller: { mayLeaveSilently: true, mayBeSeveral: false },
    send,
    onLost(reason) {
      log(reason);
      stop(1);
    },
  });
  transport.onmessage = (message) =>
    isRequest(message) ? relay.request(new Exchange(message, send)) : relay.tell(message);
  transport.onerror = (error) => {
    if (error.name !== "ZodError") return log(error.message);
    const refusal = "Not performed: each line must be one JSON-RPC message, and no batch.";
    send({ jsonrpc: "2.0", ...errorAnswer(INVALID_REQUEST, refusal) });
  };
  transport.onclose = () => {
    relay.clientLeft();
    stop(0);
  };
  addAbortListener(terminated, () => stop(0));
  await transport.start();

  const exitCode = await stopped;
  await relay.close();
  await within(FLUSH_MS, new Promise((resolve) => stdout.write("", resolve)));
  return exitCode;
}
