import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { cliBundle } from "@/test/support/cli";
import { createMachine } from "@/test/support/coding-agents";
import { briefProcessFlags } from "@/test/support/economies";
import { freePort } from "@/test/support/scratch";

const TOKEN = "a-token-that-must-stay-private";
const own = (command) => ({ type: "command", command });
const theirs = `${JSON.stringify({ model: "theirs", hooks: { PreToolUse: [{ matcher: "Bash", hooks: [own("lint")] }] } }, null, "\t")}\n`;
const userFiles = { "claude-code": ".claude/settings.json", codex: ".codex/hooks.json" };

async function setUp(program, text) {
  const machine = createMachine();
  const path = join(machine.home, userFiles[program]);
  if (text !== undefined) writeFileSync(path, text);
  const command = [process.execPath, ...briefProcessFlags(), await cliBundle(), "attach", program];
  const env = { PAUSEPOINT_URL: `http://127.0.0.1:${await freePort()}`, PAUSEPOINT_TOKEN: TOKEN };
  const attach = (flags, more = {}) => machine.start([...command, ...flags], { env: { ...env, ...more } });
  return { machine, path, attach, read: () => readFileSync(path, "utf8") };
}

describe.concurrent.for(["claude-code", "codex"])("attach %s", (program) => {
  test("shows its change first, makes it once, and takes back only its own", async () => {
    const { machine, path, attach, read } = await setUp(program, theirs);
    expect(await attach([])).toMatchObject({ code: 1, stdout: expect.stringMatching(/^\+.*"onFailure": "block"/m) });
    expect([read(), existsSync(join(machine.home, ".config"))]).toEqual([theirs, false]);

    const { stdout } = await attach(["--yes"]);
    expect(stdout.includes("NOT ATTACHED YET")).toBe(program === "codex");
    const installed = read();
    expect(installed + stdout).not.toContain(TOKEN);
    const credentials = join(machine.home, ".config/pausepoint/credentials");
    expect(statSync(join(credentials, readdirSync(credentials)[0])).mode & 0o777).toBe(0o600);
    rmSync(credentials, { recursive: true });
    await attach(["--yes"]);
    expect([read(), readdirSync(credentials).length]).toEqual([installed, 1]);

    const edited = JSON.parse(installed);
    edited.hooks.PreToolUse[1].hooks.push(own("later"));
    edited.hooks.Stop.push({ hooks: [own("chime")] });
    writeFileSync(path, JSON.stringify(edited, null, 2));
    await attach(["--yes", "--agent", "renamed", "--wait", "100"]);
    expect(JSON.parse(read()).hooks.PreToolUse[1].hooks).toMatchObject([
      { command: expect.stringContaining("--agent renamed --wait 100"), timeout: 160 },
      own("later"),
    ]);
    await attach(["--undo", "--yes"], { PAUSEPOINT_TOKEN: "" });
    expect(JSON.parse(read())).toEqual({
      model: "theirs",
      hooks: {
        PreToolUse: [{ matcher: "Bash", hooks: [own("lint")] }, { hooks: [own("later")] }],
        Stop: [{ hooks: [own("chime")] }],
      },
    });
  });
});

describe.concurrent("attach", () => {
  test("writes commands that need no environment, and that block only a tool once the program is gone", async () => {
    const { machine, path, attach } = await setUp("claude-code");
    await attach(["--yes", "--scope", "project", "--read-only", "mcp__docs__*"]);
    expect(existsSync(path)).toBe(false);
    const { hooks } = JSON.parse(readFileSync(join(machine.work, ".claude/settings.local.json"), "utf8"));
    const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "mcp__docs__find" });
    const codeOf = async (command) => (await machine.start(["/bin/sh", "-c", command], { input })).code;
    const [before, after] = [hooks.PreToolUse, hooks.Stop].map(([group]) => group.hooks[0].command);
    const moved = (command) => command.replace(process.execPath, join(machine.root, "node"));
    expect(await Promise.all([before, moved(before), moved(after)].map(codeOf))).toEqual([0, 2, 1]);
  });

  test("restores a file byte for byte, and changes nothing in a dry run", async () => {
    const text = `\uFEFF${theirs.replaceAll("\n", "\r\n")}`;
    const { attach, read } = await setUp("claude-code", text);
    await attach(["--yes"]);
    const installed = read();
    await attach(["--undo", "--dry-run", "--yes"]);
    expect([read(), installed === text]).toEqual([installed, false]);
    await attach(["--undo", "--yes"]);
    expect(read()).toBe(text);
  });

  test.for([
    ['{ "hooks": ', [], "not valid JSON"],
    ['{ "hooks": { "Stop": "chime" } }', [], "is not a list"],
    ['{ "hooks": {}, }', [], "Codex ignores it, because it has a comment or a trailing comma"],
    ["\uFEFF{}", [], "byte order mark"],
    ["{}", ["--wait", "soon"], "--wait must be"],
  ])("refuses %s with %j, and leaves the file", async ([text, flags, words]) => {
    const { attach, read } = await setUp("codex", text);
    expect(await attach(["--yes", ...flags])).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
    expect(read()).toBe(text);
  });

  // The real programs pass and fail the check in test/real-agents/.
  test("prints a check that runs as pasted, and fails if the program is missing, or never asks the model", async () => {
    const { machine, attach } = await setUp("claude-code");
    const program = join(machine.root, "bin/claude");
    const advice = (await attach(["--yes"])).stdout.trim().split("\n").at(-1);
    const check = () => machine.start(["/bin/sh", "-c", advice], { env: { PATH: dirname(program) } });
    expect(await check()).toMatchObject({ code: 1, stderr: expect.stringContaining("no `claude` on the PATH") });
    mkdirSync(dirname(program));
    writeFileSync(program, "#!/bin/sh\necho Please log in\n", { mode: 0o755 });
    expect(await check()).toMatchObject({ code: 1, stderr: expect.stringMatching(/never asked.*Please log in/) });
  });
});
