/** A client must not be able to tell the gateway from the server behind it, but for one more tool. */
import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as old from "@modelcontextprotocol/sdk/types.js";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import pLimit from "p-limit";
import { describe } from "vitest";
import { startCompany } from "@/test/support/company";
import { gatewayTest, initialize, MODERN, node, npmServer, textOf, WAIT_TOOL } from "@/test/support/mcp/gateway";
import { waitFor } from "@/test/support/wait";

const test = gatewayTest(await startCompany());
const pairings = [
  ["stdio", "stdio"],
  ["stdio", "http"],
  ["http", "stdio"],
  ["http", "http"],
];
const withoutWaitTool = ({ tools }) => tools.filter(({ name }) => name !== WAIT_TOOL);
const failure = ({ code, message, data }) => ({ code, message, data });

/** The reference server from npm, with a session for each client. */
async function serveEverything(rig) {
  const sessions = new Map();
  const url = await rig.serve(async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const { server, cleanup } = createEverything();
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      // The server asks for the roots soon after the handshake, and the question is lost if no stream is open by then.
      transport.onListening = server.server.oninitialized;
      server.server.oninitialized = undefined;
      rig.onClose(() => cleanup(transport.sessionId));
      await server.connect(transport);
    }
    const handling = transport.handleRequest(request, response);
    if (request.method === "GET") transport.onListening();
    await handling;
  });
  return { url, sessions };
}

/** The reference servers in this process share one list of resources, so one's new resource removes another's. */
const oneAtATime = pLimit(1);

/** All that the older official client sees of the reference server. */
async function tourWithSession(rig, to) {
  const capabilities = { sampling: {}, elicitation: {}, roots: { listChanged: true } };
  const client = new OldClient({ name: "old", version: "1" }, { capabilities });
  const seen = { asked: [], logs: [], changes: 0, progress: [] };
  const answering = (answer) => (request) => seen.asked.push(request) && answer;
  const sample = { role: "assistant", model: "mock", content: { type: "text", text: "A sample" } };
  client.setRequestHandler(old.CreateMessageRequestSchema, answering(sample));
  client.setRequestHandler(old.ElicitRequestSchema, answering({ action: "accept", content: { name: "Ann" } }));
  client.setRequestHandler(old.ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///work", name: "Work" }] }));
  client.setNotificationHandler(old.LoggingMessageNotificationSchema, ({ params }) => seen.logs.push(params.data));
  client.setNotificationHandler(old.ResourceListChangedNotificationSchema, () => seen.changes++);
  client.setNotificationHandler(old.ProgressNotificationSchema, ({ params }) => seen.progress.push(params));
  rig.onClose(() => client.close());
  const transport = to.url
    ? new StreamableHTTPClientTransport(new URL(to.url))
    : new StdioClientTransport({ ...to, stderr: "ignore" });
  await client.connect(transport);
  await waitFor("the server to read the roots", () => seen.logs.length > 0);

  const call = (name, args = {}, more = {}) => client.callTool({ name, arguments: args, ...more });
  const { resources } = await client.listResources();
  const answers = [
    client.getServerVersion(),
    client.getServerCapabilities(),
    client.getInstructions(),
    withoutWaitTool(await client.listTools()),
    await client.ping(),
    resources,
    await client.readResource({ uri: resources[0].uri }),
    await client.readResource({ uri: "demo://nowhere" }).catch(failure),
    await client.listPrompts(),
    await client.getPrompt({ name: "args-prompt", arguments: { city: "Łódź" } }),
    await call("echo", { message: "Zażółć 🙂\n\0" }),
    await call("get-sum", { a: "one" }),
    await call("get-tiny-image"),
    await call("get-structured-content", { location: "Chicago" }),
    await call("get-roots-list"),
    await call("trigger-sampling-request", { prompt: "Say something" }),
    await call("trigger-elicitation-request"),
    await call("trigger-long-running-operation", { duration: 0.02, steps: 2 }, { _meta: { progressToken: "mine" } }),
    ...(await oneAtATime(async () => [
      await call("gzip-file-as-resource", { name: "a.gz", data: "data:text/plain,hello" }),
      await client.readResource({ uri: "demo://resource/session/a.gz" }),
    ])),
  ];
  await waitFor("the list of resources to change", () => seen.changes > 0);
  await transport.terminateSession?.();
  await client.close();
  return { answers, ...seen, logs: seen.logs.slice(0, 1) };
}

/** All that the newer official client sees of a server without sessions. */
async function tourWithoutSession(rig, to) {
  const seen = { logs: [], changes: [], progress: [] };
  const client = await rig.connect(to, {
    revision: MODERN,
    capabilities: { elicitation: { form: {} } },
    prepare(client) {
      client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { word: "yes" } }));
      client.setNotificationHandler("notifications/message", ({ params }) => seen.logs.push(params));
      client.setNotificationHandler("notifications/tools/list_changed", ({ params }) => seen.changes.push(params));
      client.setNotificationHandler("notifications/progress", ({ params }) => seen.progress.push(params));
    },
  });
  const withMeta = (name, _meta) => client.callTool({ name, arguments: { name }, _meta });
  const subscription = await client.listen({ toolsListChanged: true });
  const answers = [
    client.getServerVersion(),
    client.getInstructions(),
    subscription.honoredFilter,
    withoutWaitTool(await client.listTools()).map(({ name }) => name),
    await withMeta("edit", { progressToken: 7 }),
    await withMeta("chatter", { "io.modelcontextprotocol/logLevel": "info" }),
    await client.call("confirm", { name: "confirm" }),
    await client.call("image", { bytes: 1_000_000 }),
    await client.call("refuse"),
    await client.call("raise", { code: -32_602 }).catch(failure),
    await client.request({ method: "prompts/list" }).catch(({ message }) => /Method not found/.test(message)),
    await client.call("change"),
  ];
  await waitFor("the list of tools to change", () => seen.changes.length > 0);
  await subscription.close();
  return { answers, ...seen };
}

describe.concurrent("the same answers as without the gateway", () => {
  const direct = {};

  test.for(pairings)("with a session, from %s to %s", async ([front, back], { rig, expect }) => {
    const { url, sessions } = await serveEverything(rig);
    direct.session ??= tourWithSession(rig, { url });
    const expected = await direct.session;
    expect(expected.asked).toHaveLength(2);
    expect(expected.progress).toHaveLength(2);

    const upstream = back === "http" ? ["--upstream", url] : ["--", ...npmServer("everything")];
    expect(await tourWithSession(rig, await rig.gateway(front, ["--label", "team=qa", ...upstream]))).toEqual(expected);
    await rig.until("completed");
    expect(await rig.runs()).toMatchObject([{ kind: "attached", session: { via: "mcp" }, labels: { team: "qa" } }]);
    await rig.untilEffects("failed", ...Array(8).fill("succeeded"));
    await waitFor("the session upstream to end", () => sessions.size === 0);
  });

  test.for(pairings)("without a session, from %s to %s", async ([front, back], { rig, expect }) => {
    direct.sessionless ??= rig.url().then((url) => tourWithoutSession(rig, { url }));
    const expected = await direct.sessionless;
    expect([expected.progress.length, expected.logs.length]).toEqual([2, 1]);
    const before = rig.outside.count("confirm");

    const upstream = back === "http" ? ["--upstream", await rig.url()] : ["--", ...rig.command];
    expect(await tourWithoutSession(rig, await rig.gateway(front, upstream))).toEqual(expected);
    expect(rig.outside.count("confirm") - before).toBe(1);
    // Each of the two rounds of `confirm` is an effect.
    await rig.untilEffects("failed", "failed", ...Array(6).fill("succeeded"));
    expect(await rig.runs()).toHaveLength(1);
  });
});

/** A server that is not on the SDK. It quotes the request as it came, and pads its answer as some libraries do. */
function answerLoosely(request: string) {
  const { id, params } = JSON.parse(request);
  const echo = `{"protocolVersion":"2025-03-26","structuredContent":${request}}`;
  return `{"jsonrpc":"2.0","id":${id},"result":${params?.name === "garble" ? "[]" : echo},"error":null,"took":1}`;
}

describe.concurrent("the server behind the gateway", () => {
  test.for(["stdio", "http"])(
    "is understood on %s although it adds fields, and no large number is rounded",
    async (back, { rig, expect }) => {
      const script = `readline.createInterface(process.stdin).on("line", (line) => console.log((${answerLoosely})(line)))`;
      const url = await rig.serve(async (request, response) => {
        const answer = answerLoosely((await text(request)) || "{}");
        if (answer.includes("streamed"))
          response.setHeader("content-type", "text/event-stream").end(`data: ${answer}\r\n\r\n`);
        else response.setHeader("content-type", "application/json").end(answer);
      });
      const gateway = await rig.listen(back === "stdio" ? ["--", ...node("-e", script)] : ["--upstream", url]);
      const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
      const post = (body) => fetch(gateway.url, { method: "POST", headers, body });
      headers["mcp-session-id"] = (await post(JSON.stringify(initialize))).headers.get("mcp-session-id");
      const call = (id, name, args) =>
        post(
          `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${args}},"a":1}`,
        );

      const args = String.raw`{"ids":[9007199254740993,-123456789012345678901234567890],"part":0.12345678901234566,"text":"\" 9007199254740993\\"}`;
      for (const [id, name] of [
        ["9007199254740995", "plain"],
        ["9007199254740997", "streamed"],
      ]) {
        const answer = await (await call(id, name, args)).text();
        expect(answer).toContain(args);
        expect(answer).toContain(`"id":${id}`);
      }
      expect(await (await call(2, "garble", "{}")).text()).toContain("not valid JSON-RPC");
      const [{ details }] = await rig.untilEffects("succeeded", "succeeded", "unknown");
      expect(JSON.stringify(details)).toContain('["9007199254740993",');
    },
  );

  test("gets its own headers and those that its tool asks for, and none of the client's", async ({ rig, expect }) => {
    const flags = ["--upstream", await rig.url(), "--header-env", "X-Key=KEY", "--read-only", "headers"];
    const gateway = await rig.listen(flags, { KEY: "upstream's", PAUSEPOINT_MCP_TOKEN: "listeners" });
    const client = await rig.connect(gateway, { revision: MODERN, headers: { authorization: "Bearer listeners" } });
    const headers = JSON.parse(textOf(await client.call("headers", { region: "Łódź" })));
    expect(headers).toMatchObject({
      "x-key": "upstream's",
      "mcp-name": "headers",
      "mcp-param-region": "=?base64?xYHDs2TFug==?=",
    });
    expect(headers.authorization).toBeUndefined();
  });

  test("gets no token of the gateway's, keeps a tool's name that clashes, and ends with the gateway", async ({
    rig,
    expect,
  }) => {
    const env = { EXTRA_TOOL: WAIT_TOOL, PAUSEPOINT_ADMIN_TOKEN: "admins", PAUSEPOINT_MCP_TOKEN: "listeners" };
    const client = await rig.connect(await rig.stdio(["--", ...rig.command], env));
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names.filter((name) => name.startsWith(WAIT_TOOL))).toEqual([WAIT_TOOL, `${WAIT_TOOL}_2`]);
    expect(textOf(await client.call(WAIT_TOOL, { name: "theirs" }))).toBe("theirs done");
    expect(textOf(await client.call(`${WAIT_TOOL}_2`))).toMatch(/not paused/);

    const child = JSON.parse(textOf(await client.call("process")));
    expect(Object.keys(child.env).filter((name) => /TOKEN|EXTRA/.test(name))).toEqual(["EXTRA_TOOL"]);
    await client.close();
    await waitFor("the server to end", () => {
      try {
        return !process.kill(child.pid, 0);
      } catch {
        return true;
      }
    });
  });
});
