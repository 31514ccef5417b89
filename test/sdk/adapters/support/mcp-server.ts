import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const ANNOTATIONS = { look: { readOnlyHint: true }, set: { idempotentHint: true }, pay: {} };

/** A real MCP server on loopback, whose tools all call `act`. */
export async function startMcpServer(act: (tool: string, input: object) => Promise<string>) {
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const server = new McpServer({ name: "shop", version: "1.0.0" });
    for (const [name, annotations] of Object.entries(ANNOTATIONS)) {
      const inputSchema = { story: z.string(), item: z.string() };
      server.registerTool(name, { description: name, inputSchema, annotations }, async (input) => ({
        content: [{ type: "text", text: await act(name, input) }],
      }));
    }
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${http.address().port}/mcp`,
    close() {
      http.close();
      http.closeAllConnections();
    },
  };
}
