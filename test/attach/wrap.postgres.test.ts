import { once } from "node:events";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "vitest";
import { cliBundle } from "@/test/support/cli";
import { startCompany } from "@/test/support/company";
import { createLaptop } from "@/test/support/laptop";
import { waitFor } from "@/test/support/wait";

const servers = { a: { command: "serve", args: [], env: { API_KEY: "theirs" } }, b: { url: "http://localhost:1/mcp" } };
const config = JSON.stringify({ mcpServers: servers }, null, 2);

const company = await startCompany();
const tokenFor = (...agents: string[]) => company.secretFor({ role: "worker", agents });
const TOKEN = await tokenFor("*");

async function attach(laptop, words: string, token = TOKEN) {
  const args = [await cliBundle(), "attach", "mcp", ...words.split(" ").filter(Boolean)];
  return laptop.start(process.execPath, args, { PAUSEPOINT_URL: company.url, PAUSEPOINT_TOKEN: token }).finish();
}

describe.concurrent("pausepoint attach mcp", () => {
  test("without a terminal it shows the change, with no secret, and writes nothing", async ({ expect }) => {
    const laptop = createLaptop();
    laptop.write(".cursor/mcp.json", config);
    const { code, output } = await attach(laptop, "");
    expect(output).toMatch(/^-.*"command": "serve",$[\s\S]*b: will go through the gateway[\s\S]*Pass --yes/m);
    expect(output).not.toMatch(new RegExp(`${TOKEN}|theirs`));
    expect([code, laptop.read(".cursor/mcp.json"), readdirSync(laptop.home)]).toEqual([1, config, [".cursor"]]);
  });

  test("it keeps a link, a mode and a byte order mark, and undoing gives back the same bytes", async ({ expect }) => {
    const laptop = createLaptop();
    const before = `\uFEFF${config.replaceAll("\n", "\r\n")}`;
    const real = laptop.write("dotfiles/mcp.json", before);
    chmodSync(real, 0o660);
    symlinkSync(real, join(laptop.home, ".mcp.json"));

    expect((await attach(laptop, "claude-code --server a --yes")).code).toBe(0);
    const another = await tokenFor("cursor");
    expect(await attach(laptop, "claude-code --server b --yes", another)).toEqual({
      code: 1,
      output: expect.stringMatching(/NOT WORKING.*may not attach claude-code/),
    });
    expect((await attach(laptop, "claude-code --trust-hints --yes", "")).code).toBe(0);
    expect(laptop.read(".mcp.json").match(/--trust-hints/g)).toHaveLength(2);
    const wrapped = laptop.read(".mcp.json");
    expect(wrapped).not.toContain("pp_");
    const files = Object.values(JSON.parse(wrapped.slice(1)).mcpServers).map(
      ({ args }) => args[args.indexOf("--credentials") + 1],
    );
    expect(files.map((file) => JSON.parse(readFileSync(file, "utf8")).token)).toEqual([TOKEN, another]);
    expect(statSync(files[0]).mode & 0o777).toBe(0o600);

    expect((await attach(laptop, ".mcp.json --undo --yes", "")).code).toBe(0);
    expect(laptop.read("dotfiles/mcp.json")).toBe(before);
    expect([lstatSync(join(laptop.home, ".mcp.json")).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([
      true,
      0o660,
    ]);
    expect(readdirSync(join(laptop.home, ".config/pausepoint/originals"))).toEqual([]);
  });

  test("a server that is not covered makes it exit 1, and undoing leaves later edits", async ({ expect }) => {
    const laptop = createLaptop();
    const old = { type: "sse", url: "http://localhost:1" };
    laptop.write("mine.json", JSON.stringify({ mcpServers: { a: { command: "serve" }, old } }));
    expect(await attach(laptop, "mine.json --yes")).toEqual({
      code: 1,
      output: expect.stringContaining("old: NOT COVERED"),
    });
    const edited = JSON.parse(laptop.read("mine.json"));
    edited.mcpServers.a.args.push("--later");
    laptop.write("mine.json", JSON.stringify({ ...edited, theme: "dark" }));
    await attach(laptop, "mine.json --undo --yes");
    expect(JSON.parse(laptop.read("mine.json"))).toEqual({
      mcpServers: { a: { command: "serve", args: ["--later"] }, old },
      theme: "dark",
    });
  });

  test("a URL server gets its headers from the gateway that the wrapped file starts", async ({ expect }) => {
    const laptop = createLaptop();
    const requests = [];
    const mock = createServer(({ url, headers }, response) => {
      requests.push({ url, ...headers });
      response.writeHead(400).end();
    }).listen(0, "127.0.0.1");
    await once(mock, "listening");
    const origin = `http://127.0.0.1:${mock.address().port}`;
    laptop.write("gate.json", JSON.stringify({ url: origin, token: TOKEN }));
    const remote = { url: `${origin}/mcp?key=1`, headers: { "X-Api-Key": "a=b c" } };
    laptop.write("mine.json", JSON.stringify({ mcpServers: { remote } }));
    await attach(laptop, "mine.json --credentials gate.json --yes");

    const { command, args, env } = JSON.parse(laptop.read("mine.json")).mcpServers.remote;
    const gateway = laptop.start(command, args, env);
    try {
      const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "a", version: "1" } };
      gateway.type(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
      const request = await waitFor("the server's first request", () =>
        requests.find(({ url }) => url === "/mcp?key=1"),
      );
      expect(request["x-api-key"]).toBe("a=b c");
    } finally {
      await gateway.kill();
      mock.close();
    }
  });

  test.for([
    ["--yes", "a = 1\nb = ?\n", /Cannot use .*config\.toml: line 2 is not valid TOML/],
    ["--yes", Buffer.from("\uFEFFmodel = 1", "utf16le"), /config\.toml: it is not UTF-8 text/],
    ["--server c --yes", "", /There is no server "c". There are: a, b\./],
  ])("a mistake changes no file: %s, %j", async ([words, codex, message], { expect }) => {
    const laptop = createLaptop();
    laptop.write(".cursor/mcp.json", config);
    laptop.write(".codex/config.toml", codex);
    expect(await attach(laptop, words)).toEqual({ code: 2, output: expect.stringMatching(message) });
    expect(laptop.read(".cursor/mcp.json")).toBe(config);
  });
});
