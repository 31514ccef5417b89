import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createLaptop } from "@/test/support/laptop";
import { findPython, offlinePip } from "@/test/support/python";
import { hasProgram } from "@/test/support/system-programs";
import { test as base, expect, expectAccessible, open, press, takeSecret } from "../support";

base.skip(process.platform !== "linux" || !hasProgram("script"), "These need a real terminal, from Linux's `script`");

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async laptop({}, use, info) {
    const laptop = createLaptop();
    const terminal = laptop.terminal();
    await use({ ...laptop, terminal });
    await terminal.kill();
    await info.attach("terminal", { body: terminal.output() });
  },
});

const noticed = (page) => page.getByRole("main").getByRole("status");

async function paste(page, { terminal }, agent: string) {
  await page.getByLabel("Agent's name").fill(agent);
  await press(page, "Create a token");
  terminal.type(await takeSecret(page));
}

async function agree({ terminal }, done: string) {
  await expect.poll(terminal.output, { timeout: 90_000 }).toContain("Make this change?");
  terminal.type("y\r");
  await expect.poll(terminal.output).toContain(done);
}

test("the Python snippet installs the SDK, and its agent is noticed and runs", async ({ page, laptop }) => {
  const python = await findPython();
  test.skip(!python, "This needs Python");
  test.slow();
  await open(page, "/connect");
  await page.getByRole("button", { name: /^Python/ }).click();
  await page.waitForURL("/connect?way=python");
  await press(page, "Create a token");
  const snippet = await takeSecret(page);
  const shell = laptop.start("sh", [], offlinePip(python));
  try {
    shell.type(snippet);
    await expect(noticed(page)).toContainText("hello-python", { timeout: 120_000 });
    await expectAccessible(page);
    await press(page, "Start a run of hello-python");
    await expect(page.getByRole("row", { name: /hello-python/ })).toContainText(/\d of 120/);
    expect(laptop.read("pausepoint-hello/hello.log")).toMatch(/^line 1\n/);
  } finally {
    // The worker then leaves in good order, and no later test sees a lost one.
    await shell.kill("SIGTERM");
    await test.info().attach("shell", { body: shell.output() });
  }
});

test("the curl snippet writes, is noticed, and waits out a pause", async ({ page, laptop, stage: { client } }) => {
  await open(page, "/agents");
  await page.getByRole("link", { name: "Connect an agent" }).first().click();
  await page.getByRole("button", { name: /^HTTP/ }).click();
  await page.waitForURL("/connect?way=api");
  await page.getByLabel("Agent's name").fill("'; touch x #");
  await press(page, "Create a token");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Use up to 100 letters");

  await paste(page, laptop, "nightly.sh");
  await expect(noticed(page)).toHaveText("nightly.sh made its first call: write.");
  await page.reload();
  await page.getByRole("link", { name: "Open the run" }).click();
  await page.waitForURL(/\/runs\/./);
  const runId = page.url().split("/").at(-1);

  const hold = await client.pause({ runIds: [runId] });
  await expect.poll(async () => (await client.effects(runId)).items.at(-1).status).toBe("held");
  const held = (await client.effects(runId)).items.length;
  const lines = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");
  expect(laptop.read("hello.log")).toBe(lines(held - 1));
  await client.resume(hold.id);
  await expect.poll(() => laptop.read("hello.log")).toContain(lines(held));
});

test("the MCP snippet wraps a client's server, whose first call is noticed", async ({ page, laptop }) => {
  const filesystem = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js"));
  const before = JSON.stringify({
    mcpServers: { files: { command: process.execPath, args: [filesystem, laptop.home] } },
  });
  laptop.write(".cursor/mcp.json", before);
  await open(page, "/connect?way=mcp");
  await expect(page.getByRole("main")).toContainText("That includes reads, unless you attach with --trust-hints");
  await paste(page, laptop, "editor");
  await agree(laptop, "Restart the client");
  await expect(noticed(page)).toHaveText("Waiting for editor to attach…");

  // As a desktop client starts it: with no token in its environment, and no PATH.
  const { files } = JSON.parse(laptop.read(".cursor/mcp.json")).mcpServers;
  const client = new Client({ name: "editor", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ ...files, env: { HOME: laptop.home, PATH: "" }, stderr: "ignore" }));
  try {
    await expect(noticed(page)).toHaveText("editor has attached. Waiting for its first call…");
    await client.callTool({ name: "write_file", arguments: { path: `${laptop.home}/note.txt`, content: "written" } });
    expect(laptop.read("note.txt")).toBe("written");
    await expect(noticed(page)).toHaveText("editor made its first call: write_file.");
  } finally {
    await client.close();
  }
  await expectAccessible(page);

  laptop.terminal.type(
    `${await page.getByRole("figure", { name: "To undo it" }).locator("pre").textContent()} --yes\n`,
  );
  await expect.poll(() => laptop.read(".cursor/mcp.json")).toBe(before);
});

for (const [way, settings] of [
  ["claude-code", ".claude/settings.json"],
  ["codex", ".codex/hooks.json"],
]) {
  test(`the ${way} snippet installs the hook, whose first call is noticed`, async ({ page, laptop }) => {
    await open(page, `/connect?way=${way}`);
    await paste(page, laptop, `my-${way}`);
    await agree(laptop, "Added the hook");

    const recorded = readFileSync(`test/attach/hook-payloads/${way}.jsonl`, "utf8").trim().split("\n");
    const { payload } = JSON.parse(recorded.find((line) => line.includes('"PreToolUse"')));
    const [{ command }] = JSON.parse(laptop.read(settings)).hooks.PreToolUse[0].hooks;
    const hook = laptop.start("/bin/sh", ["-c", command], { PATH: "" });
    expect(await hook.finish(JSON.stringify(payload))).toMatchObject({ code: 0 });
    await expect(noticed(page)).toHaveText(`my-${way} made its first call: ${payload.tool_name}.`);
  });
}
