/** A small MCP server that knows nothing of Pausepoint. Closing a ticket is a slow write to the receiver's ledger. */
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { Receiver } from "../receiver/client.ts";
import { pick, scripted } from "../support/stand-in.ts";

const receiver = new Receiver(process.env.RECEIVER_URL ?? "");
const answer = (text: string) => ({ content: [{ type: "text" as const, text }] });

serveStdio(() => {
  const server = new McpServer({ name: "tickets", version: "1.0.0" });
  server.registerTool(
    "read_ticket",
    { inputSchema: z.object({ ticket: z.string() }), annotations: { readOnlyHint: true } },
    ({ ticket }) => answer(pick(ticket, ["Where is my parcel?", "I cannot sign in.", "Please resend my invoice."])),
  );
  server.registerTool(
    "close_ticket",
    { inputSchema: z.object({ shift: z.string(), ticket: z.string(), note: z.string() }) },
    async ({ shift, ticket, note }) => {
      const delayMs = scripted(ticket, 500, 2000);
      await receiver.post({ account: "tickets", ref: ticket, runId: shift, body: { note }, delayMs });
      return answer(`Closed ${ticket}.`);
    },
  );
  return server;
});
