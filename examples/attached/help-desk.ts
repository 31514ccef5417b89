/**
 * A scripted MCP client that closes tickets. It knows nothing of Pausepoint, and does what a model would: it reads a
 * refusal and follows its advice. Its arguments are the command that starts its server, which is the gateway.
 */
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { announce, stopWhenAsked } from "../support/lifetime.ts";
import { scripted } from "../support/stand-in.ts";

const WAIT_TOOL = "pausepoint_wait_for_resume";

const [command, ...args] = process.argv.slice(2);
if (!command || !process.env.RECEIVER_URL) {
  console.error("Set RECEIVER_URL, and give the command that starts the MCP server. See examples/README.md.");
  process.exit(1);
}

const client = new Client({ name: "help-desk", version: "1.0.0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env as Record<string, string> }));
await client.listTools();
const stopping = new AbortController();

async function call(name: string, input: Record<string, unknown>, signal?: AbortSignal): Promise<string> {
  const { content } = await client.callTool({ name, arguments: input }, { signal });
  return content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
}

/** Gives the last thing that it was told, which is a rejection if an operator refused the call meanwhile. */
async function closeTicket(input: Record<string, unknown>): Promise<string> {
  for (;;) {
    let told = await call("close_ticket", input);
    if (!told.includes(WAIT_TOOL)) return told;
    console.log(told);
    do told = await call(WAIT_TOOL, {}, stopping.signal);
    while (told.includes(WAIT_TOOL) && !told.includes("rejected"));
    if (told.includes("An operator")) return told;
  }
}

async function work(): Promise<void> {
  const shift = `shift-${randomUUID()}`;
  for (let number = 1; ; number++) {
    const ticket = `T-${1000 + number}`;
    const question = await call("read_ticket", { ticket });
    await delay(scripted(ticket, 1000, 3000), undefined, { signal: stopping.signal });
    const told = await closeTicket({ shift, ticket, note: `Answered: ${question}` });
    console.log(told);
    if (told.includes("killed this run")) return;
  }
}

const working = work()
  .catch((error) => stopping.signal.aborted || console.error(`The help desk has stopped: ${error.message}`))
  .then(() => client.close());
stopWhenAsked(() => {
  stopping.abort();
  return working;
});
announce({ type: "ready" });
await working;
process.exit(0);
