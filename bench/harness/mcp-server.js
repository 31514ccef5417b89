// An MCP server on the official SDK, whose one tool does nothing but count its calls.
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

let calls = 0;
serveStdio(() => {
  const server = new Server({ name: "bench", version: "1.0.0" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: String(++calls) }] }));
  return server;
});
