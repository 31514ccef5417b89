// An MCP server on the official SDK, which speaks both revisions. Its tools write to an `outside`, where tests count them.
import { get } from "node:http";
import { acceptedContent, inputRequired, ProtocolError, Server } from "@modelcontextprotocol/server";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const object = (properties = {}) => ({ type: "object", properties });

/** `state` outlives one server, since over HTTP each request gets a new one. */
export function createServer(outsideUrl, state = {}) {
  const write = (name) =>
    new Promise((resolve, reject) => {
      get(`${outsideUrl}/do/${name}`, (response) => resolve(response.resume())).on("error", reject);
    });
  const capabilities = { tools: { listChanged: true }, logging: {} };
  const server = new Server({ name: "fixture", version: "1.0.0" }, { capabilities, instructions: "Be careful." });

  async function edit({ name }, { mcpReq }) {
    const progressToken = mcpReq._meta?.progressToken;
    const tell = (progress) =>
      progressToken !== undefined &&
      mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, message: name } });
    await tell(1);
    await write(name);
    await tell(2);
    return { ...text(`${name} done`), unheardOf: { by: ["any revision"] } };
  }

  const tools = {
    edit,
    look: edit,
    async confirm({ name }, { mcpReq }) {
      const requestedSchema = object({ word: { type: "string" } });
      const answer = acceptedContent(mcpReq.inputResponses, "sure");
      if (!answer)
        return inputRequired({ inputRequests: { sure: inputRequired.elicit({ message: name, requestedSchema }) } });
      await write(name);
      return text(answer.word);
    },
    async chatter({ name }, { mcpReq }) {
      await mcpReq.log("info", name);
      return text("said");
    },
    async change() {
      state.lookWrites = true;
      await (state.announce ? state.announce() : server.sendToolListChanged());
      return text("changed");
    },
    image: ({ bytes }) => ({
      content: [{ type: "image", mimeType: "image/png", data: Buffer.alloc(bytes, "\xff\0pixel").toString("base64") }],
    }),
    refuse: () => ({ ...text("No such order"), isError: true }),
    raise({ code }) {
      throw new ProtocolError(code, "Out of order", { more: 1 });
    },
    async crash({ name }) {
      await write(name);
      process.exit(1);
    },
    headers: (_, { http }) => text(JSON.stringify(Object.fromEntries(http.req.headers))),
    process: () => text(JSON.stringify({ pid: process.pid, env: process.env })),
  };

  const describe = (name) => ({
    name,
    inputSchema: object(name === "headers" ? { region: { type: "string", "x-mcp-header": "Region" } } : {}),
    annotations: { readOnlyHint: name === "look" && !state.lookWrites },
  });
  if (process.env.EXTRA_TOOL) tools[process.env.EXTRA_TOOL] = edit;
  const [first, ...others] = Object.keys(tools);
  server.setRequestHandler("tools/list", ({ params }) =>
    params?.cursor ? { tools: others.map(describe) } : { tools: [describe(first)], nextCursor: "more" },
  );
  server.setRequestHandler("tools/call", ({ params }, context) => tools[params.name](params.arguments ?? {}, context));
  return server;
}
