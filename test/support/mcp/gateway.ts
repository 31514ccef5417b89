/** The real `pausepoint mcp`, with official clients before it and real servers behind it. */
import { spawn as spawnProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { test as base } from "vitest";
import { within } from "@/sdk/src/support/time";
import { endProcess } from "@/server/shared/child-process";
import { cliBundle, runCli } from "@/test/support/cli";
import { briefProcessFlags } from "@/test/support/economies";
import { startOutside } from "@/test/support/outside";
import { waitFor } from "@/test/support/wait";
import { createServer } from "./server.js";

export const MODERN = "2026-07-28";
export const WAIT_TOOL = "pausepoint_wait_for_resume";

export const node = (...args: string[]) => [process.execPath, ...briefProcessFlags(), ...args];
export const npmServer = (name: string, ...args: string[]) =>
  node(resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args);
export const textOf = ({ content }) => content.map(({ text }) => text).join("\n");

/** A rig's gateways are patient, since the machine may be busy. Without `ms` this gives one the default back. */
export const gateTimeout = (ms?: number) => ({ PAUSEPOINT_MCP_GATE_TIMEOUT_MS: String(ms ?? "") });

export const initialize = {
  jsonrpc: "2.0",
  id: "hello",
  method: "initialize",
  params: {
    protocolVersion: "2025-03-26",
    capabilities: { elicitation: {} },
    clientInfo: { name: "raw", version: "1" },
  },
};
export const toolCall = (id, name: string, args = {}, more = {}) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args, ...more },
});
export const cancel = (requestId) => ({ method: "notifications/cancelled", params: { requestId } });

/** A gateway that is killed cannot end its server, so it first gets the chance. */
async function stop(gateway) {
  await within(5000, endProcess(gateway, "SIGTERM"));
  await endProcess(gateway, "SIGKILL");
}

async function createRig(company) {
  const agent = `a${randomUUID()}`;
  const outside = await startOutside();
  const cleanups = [outside.close];
  const api = company.root;
  const token = await company.secretFor({ role: "worker", agents: [agent] });
  const settings = { PAUSEPOINT_URL: company.url, PAUSEPOINT_TOKEN: token, ...gateTimeout(60_000) };
  const runs = async () => (await api.get(`/runs?agent=${agent}`)).items;
  const effects = async () =>
    (await Promise.all((await runs()).map(({ id }) => api.get(`/runs/${id}/effects`)))).flatMap(({ items }) => items);

  async function serve(listener) {
    const server = createHttpServer(listener);
    await once(server.listen(0, "127.0.0.1"), "listening");
    cleanups.push(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  async function spawn(args: string[], env = {}) {
    const cli = await runCli(["mcp", "--agent", agent, ...args], { ...settings, ...env });
    cleanups.push(() => stop(cli.child));
    return cli;
  }

  return {
    ...{ agent, outside, api, runs, effects, serve, spawn },
    /** The fixture server's command. */
    command: node(resolve("test/support/mcp/stdio-server.js"), outside.url),
    /** The fixture server's address. */
    async url() {
      const state = { announce: () => handler.notify.toolsChanged() };
      const handler = createMcpHandler(() => createServer(outside.url, state));
      return `${await serve(toNodeHandler(handler))}/mcp`;
    },
    /** What a client starts in place of a server. */
    async stdio(args: string[], env = {}) {
      const [command, ...rest] = node(await cliBundle(), "mcp", "--agent", agent, ...args);
      return { command, args: rest, env: { ...settings, ...env } };
    },
    async listen(args: string[], env = {}) {
      const cli = await spawn(["--listen", "0", ...args], env);
      const [, url] = await cli.waitForOutput(/Listening on (\S+)\n/);
      return { ...cli, url };
    },
    /** Where a client of this kind finds a new gateway. */
    gateway(kind: "stdio" | "http", args: string[], env = {}) {
      return kind === "stdio" ? this.stdio(args, env) : this.listen(args, env);
    },
    /** A client that writes whatever it is given to the gateway's input, and has made its handshake. */
    async raw(args: string[], env = {}) {
      const started = await this.stdio(args, env);
      const child = spawnProcess(started.command, started.args, {
        env: started.env,
        stdio: ["pipe", "pipe", "ignore"],
      });
      cleanups.push(() => stop(child));
      const received = [];
      createInterface(child.stdout).on("line", (line) => received.push(JSON.parse(line)));
      const write = (line: string) => child.stdin.write(`${line}\n`);
      const send = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
      const answer = (id) =>
        waitFor(`the answer to ${id}`, () => received.find((sent) => sent.id === id && !sent.method));
      send(initialize);
      await answer(initialize.id);
      send({ method: "notifications/initialized" });
      const exited = once(child, "close").then(([code]) => code);
      return { child, received, write, send, answer, exited };
    },
    /** An official client, for a `{ url }` or a `{ command }`. Without a `revision` it makes the older handshake. */
    async connect(to, { revision, mode = revision && { pin: revision }, headers, capabilities = {}, prepare } = {}) {
      const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: mode && { mode } });
      prepare?.(client);
      const transport = to.url
        ? new StreamableHTTPClientTransport(new URL(to.url), { requestInit: { headers } })
        : new StdioClientTransport({ ...to, stderr: "ignore" });
      cleanups.push(() => client.close());
      await client.connect(transport);
      const call = (name: string, args = {}, options?) => client.callTool({ name, arguments: args }, options);
      return Object.assign(client, { call, link: transport });
    },
    run: () => waitFor("the run", async () => (await runs())[0]),
    until: (status: string) =>
      waitFor(`the run to be ${status}`, async () => (await runs()).find((run) => run.status === status)),
    /** Waits until the effects have just these statuses, in any order. */
    async untilEffects(...statuses: string[]) {
      let latest = [];
      return waitFor("the effects", async () => {
        latest = await effects();
        return String(latest.map(({ status }) => status).sort()) === String(statuses.toSorted()) && latest;
      }).catch(() => {
        throw new Error(`Wanted ${statuses}, and the effects are ${JSON.stringify(latest)}`);
      });
    },
    /** Gives the function that resumes. */
    async pause() {
      await waitFor("the run", async () => (await runs())[0]);
      const hold = await api.post("/holds", { scope: { agent } });
      return () => api.post(`/holds/${hold.id}/release`);
    },
    onClose: (cleanup) => void cleanups.push(cleanup),
    async close() {
      for (const cleanup of cleanups.reverse()) await cleanup();
    },
  };
}

/** Gives a `test` whose `rig` has an agent, an `outside` and gateways of its own. */
export function gatewayTest(company) {
  return base.extend<{ rig: Awaited<ReturnType<typeof createRig>> }>({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    rig: async ({}, use) => {
      const rig = await createRig(company);
      await use(rig);
      await rig.close();
    },
  });
}
