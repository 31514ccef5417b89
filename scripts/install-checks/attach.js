// Installs pausepoint-attach from the server at PAUSEPOINT_URL, and uses it: node attach.js NEW_FOLDER
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [home] = process.argv.slice(2);
const { PATH, PAUSEPOINT_URL, PAUSEPOINT_TOKEN } = process.env;
const get = (/** @type {string} */ path) =>
  fetch(`${PAUSEPOINT_URL}/api/v1${path}`, { headers: { authorization: `Bearer ${PAUSEPOINT_TOKEN}` } });
// With a home of its own, it cannot find the configuration of whoever runs this check.
const env = { PATH, PAUSEPOINT_URL, PAUSEPOINT_TOKEN, HOME: home, npm_config_update_notifier: "false" };
const run = (/** @type {string} */ command, /** @type {string[]} */ args) =>
  execFileSync(command, args, { cwd: home, env, encoding: "utf8" });

mkdirSync(home);
const tarball = Buffer.from(await (await get("/attach.tgz")).arrayBuffer());
writeFileSync(join(home, "attach.tgz"), tarball);
writeFileSync(join(home, "package.json"), "{}");
run("npm", ["install", "--offline", "./attach.tgz"]);
const modules = join(home, "node_modules");
assert.deepEqual(
  readdirSync(modules).filter((name) => !name.startsWith(".")),
  ["pausepoint-attach"],
);
const installed = join(modules, "pausepoint-attach");
assert.match(readFileSync(join(installed, "THIRD-PARTY-LICENSES"), "utf8"), /==== @modelcontextprotocol\/server /);

const pausepoint = join(modules, ".bin/pausepoint");
assert.deepEqual(
  run(pausepoint, ["--help"])
    .match(/(?<=^ {2})[a-z]+/gm)
    ?.sort(),
  ["attach", "help", "hook", "mcp"],
);

const filesystem = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js"));
writeFileSync(
  join(home, "mcp.json"),
  JSON.stringify({ mcpServers: { files: { command: "node", args: [filesystem, home] } } }),
);
run(pausepoint, ["attach", "mcp", "mcp.json", "--agent", "installed-client", "--yes"]);
const client = new Client({ name: "install-check", version: "1.0.0" });
const { files } = JSON.parse(readFileSync(join(home, "mcp.json"), "utf8")).mcpServers;
await client.connect(new StdioClientTransport({ ...files, env: { HOME: home }, stderr: "ignore" }));
await client.callTool({ name: "write_file", arguments: { path: join(home, "note.txt"), content: "written" } });
await client.close();
assert.equal(readFileSync(join(home, "note.txt"), "utf8"), "written");
const [{ id }] = (await (await get("/runs?agent=installed-client")).json()).items;
const [{ label, status }] = (await (await get(`/runs/${id}/effects`)).json()).items;
assert.deepEqual([label, status], ["write_file", "succeeded"]);

const sizes = readdirSync(installed, { recursive: true }).map((file) => statSync(join(installed, String(file))));
const bytes = sizes.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
const kB = (/** @type {number} */ count) => `${Math.round(count / 1000)} kB`;
console.log(`pausepoint-attach works alone. It is ${kB(tarball.length)} to download, and ${kB(bytes)} installed.`);

// A hook starts for every tool call, so it must not load the MCP SDK. It has to work with those files gone.
const chunks = readdirSync(join(installed, "bin")).map((file) => join(installed, "bin", file));
const sdkChunks = chunks.filter((file) => readFileSync(file, "utf8").includes("node_modules/@modelcontextprotocol/"));
assert.ok(sdkChunks.length > 0, "No file has the MCP SDK");
for (const file of sdkChunks) rmSync(file);
const event = { hook_event_name: "PreToolUse", session_id: "1", tool_use_id: "1", tool_name: "Write", tool_input: {} };
execFileSync(pausepoint, ["hook", "claude-code", "--agent", "installed-hook"], { env, input: JSON.stringify(event) });
assert.equal((await (await get("/runs?agent=installed-hook")).json()).items.length, 1);
console.log("Its hook works without the MCP SDK.");
