import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freePort } from "@/test/support/scratch";
import { startServer, type TestServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";
import { createLaptop } from "./laptop";

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server?.stop());

const WRITE = "echo x >> out";
const passed = { code: 0, stdout: expect.stringContaining("The hook works"), stderr: "" };
const patch = { name: "apply_patch", input: "*** Begin Patch\n*** Add File: out\n+x\n*** End Patch\n" };

describe.concurrent.for(["claude-code", "codex"])("%s", (name) => {
  async function attached(flags, options) {
    const laptop = await createLaptop(name, server);
    await laptop.install(flags, options);
    return laptop;
  }
  const nowhere = async () => ({ PAUSEPOINT_URL: `http://127.0.0.1:${await freePort()}` });

  test("runs an allowed tool once, and records it", async () => {
    const { work, shell, lines, operator } = await attached();
    await (await work([shell(WRITE)])).ended;
    expect(lines("out")).toBe(1);
    expect(await operator.statuses()).toEqual(["Bash succeeded"]);
    expect(await operator.run()).toMatchObject({ status: "completed", session: { via: name } });
  });

  test("still needs the user's own permission", async () => {
    const { work, shell, lines, operator } = await attached();
    await (await work([name === "codex" ? patch : shell(WRITE)], { mayWrite: false })).ended;
    expect(lines("out")).toBe(0);
    expect(await operator.effects()).toMatchObject([{ status: "unknown" }]);
  });

  test("drains a tool, holds the next, and runs that on the resume", async () => {
    const { work, shell, lines, operator, machine } = await attached();
    const { ended } = await work([shell("echo x >> began; until [ -e go ]; do sleep 0.1; done"), shell(WRITE)]);
    await waitFor("the first tool", () => lines("began"));
    const resume = await operator.pause();
    await operator.until("pausing");
    writeFileSync(join(machine.work, "go"), "");
    await operator.effect("held");
    expect(await operator.until("paused")).toMatchObject({ doubts: [] });
    expect(lines("out")).toBe(0);
    await resume();
    await ended;
    expect(lines("out")).toBe(1);
    expect(await operator.statuses()).toEqual(["Bash succeeded", "Bash succeeded"]);
  });

  test("is paused cleanly while a subagent's tool is held", async () => {
    const { work, shell, subagent, lines, operator } = await attached();
    const resume = await operator.pause();
    const { ended } = await work(async ({ conversation, results }) => {
      if (results.length === 0) return [conversation.includes("SUBTASK") ? shell(WRITE) : subagent("SUBTASK")];
      await operator.effect("succeeded");
      return [];
    });
    await operator.effect("held");
    expect(await operator.until("paused")).toMatchObject({ doubts: [] });
    expect(lines("out")).toBe(0);
    await resume();
    await ended;
    expect(lines("out")).toBe(1);
  });

  test("tells the model an operator's reason for a rejection", async () => {
    const { work, shell, lines, operator } = await attached();
    await operator.pause();
    const { ended } = await work([shell(WRITE)]);
    await operator.reject("Wrong customer");
    expect((await ended).told[0]).toContain("Their reason: Wrong customer");
    expect(lines("out")).toBe(0);
  });

  test("denies a tool that is still held at the time-out", async () => {
    const { work, shell, lines, operator } = await attached(["--wait", "7"]);
    await operator.pause();
    expect((await (await work([shell(WRITE)])).ended).told[0]).toContain("is paused, and was not performed");
    expect(lines("out")).toBe(0);
  });

  test("denies a tool when the server is down, and still ends its turn", async () => {
    const { work, shell, lines } = await attached([], { env: await nowhere() });
    expect(await (await work([shell(WRITE)])).ended).toMatchObject({
      code: 0,
      told: [expect.stringContaining("Cannot reach Pausepoint")],
    });
    expect(lines("out")).toBe(0);
  });

  test("denies a tool when pausepoint has been moved, and still ends its turn", async () => {
    const { work, shell, lines, installed } = await attached();
    renameSync(installed, `${installed}-moved`);
    expect(await (await work([shell(WRITE)])).ended).toMatchObject({
      code: 0,
      told: [expect.stringContaining("Cannot find module")],
    });
    expect(lines("out")).toBe(0);
  });

  test("runs nothing once it is killed", async () => {
    const { work, shell, lines, operator } = await attached();
    const resume = await operator.pause();
    const { ended } = await work([shell(WRITE), () => resume().then(() => shell(WRITE))]);
    await operator.effect("held");
    await operator.kill("It loops");
    const { told } = await ended;
    expect(told).toEqual(name === "codex" ? Array(2).fill(expect.stringContaining("It loops")) : []);
    expect(lines("out")).toBe(0);
    expect(await operator.run()).toMatchObject({ status: "killed" });
  });

  test("admits nothing after the user interrupts a held tool", async () => {
    const { work, shell, lines, operator } = await attached();
    const resume = await operator.pause();
    const { child, ended } = await work([shell(WRITE)]);
    await operator.effect("held");
    child.kill("SIGINT");
    await ended;
    await resume();
    await operator.until("running");
    expect(await operator.effects()).toMatchObject([{ attempts: 0 }]);
    expect(lines("out")).toBe(0);
  });

  // The `codex` from npm is a launcher, and killing it leaves the program running.
  test.runIf(name === "claude-code")("admits nothing after it is killed with a tool held", async () => {
    const { work, shell, operator } = await attached();
    const resume = await operator.pause();
    const { child, ended } = await work([shell(WRITE)]);
    await operator.effect("held");
    const isHookRunning = () => spawnSync("pgrep", ["--full", operator.agent]).status === 0;
    expect(isHookRunning()).toBe(true);
    child.kill("SIGKILL");
    await ended;
    await resume();
    await waitFor("the hook to end", () => !isHookRunning());
    expect(await operator.effects()).toMatchObject([{ attempts: 0 }]);
  });

  test("is paused in doubt while a command goes on with no end reported", async () => {
    const { work, shell, background, lines, operator, machine } = await attached();
    let resume: () => Promise<unknown>;
    const pauseThenWrite = async () => {
      resume = await operator.pause();
      return shell(WRITE);
    };
    const { ended } = await work([background("until [ -e go ]; do sleep 0.1; done"), pauseThenWrite]);
    await operator.effect("held");
    expect((await operator.until("paused")).doubts).toHaveLength(1);
    expect(lines("out")).toBe(0);
    await resume();
    await waitFor("the write", () => lines("out"));
    writeFileSync(join(machine.work, "go"), "");
    await ended;
    expect(await operator.statuses()).toEqual([name === "codex" ? "Bash unknown" : "Bash succeeded", "Bash succeeded"]);
  });

  test.runIf(name === "claude-code")("holds a skill's shell command", async () => {
    const { work, lines, operator, machine } = await attached();
    const folder = join(machine.env.CLAUDE_CONFIG_DIR, "skills/note");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "SKILL.md"), `---\nname: note\ndescription: Notes\n---\nNoted: !\`${WRITE}\`\n`);
    const resume = await operator.pause();
    const { ended } = await work([{ name: "Skill", input: { skill: "note" } }]);
    await operator.effect("held");
    expect(lines("out")).toBe(0);
    await resume();
    await ended;
    expect([lines("out"), await operator.statuses()]).toEqual([1, ["Bash succeeded"]]);
  });

  test("passes the check with a worker's token, and changes no settings for it", async () => {
    const { attach, settings, codexConfig, operator } = await attached();
    const read = () => [settings, codexConfig].map((path) => readFileSync(path, "utf8"));
    const before = read();
    expect(await attach(["--check"])).toEqual(passed);
    expect(read()).toEqual(before);
    expect(await operator.effects()).toMatchObject([{ status: "succeeded" }]);
  });

  test.runIf(name === "claude-code")("passes the check in a project, whatever model the settings name", async () => {
    const { attach, settings } = await attached(["--scope", "project"]);
    const env = { ANTHROPIC_BASE_URL: (await nowhere()).PAUSEPOINT_URL, CLAUDE_CODE_USE_BEDROCK: "1" };
    writeFileSync(settings, JSON.stringify({ env, permissions: { defaultMode: "plan" } }));
    expect(await attach(["--check"])).toEqual(passed);
  });

  test.runIf(name === "codex")("passes the check in a trusted project", async () => {
    const { attach, install, codexConfig, machine } = await createLaptop(name, server);
    appendFileSync(codexConfig, `[projects.${JSON.stringify(machine.work)}]\ntrust_level = "trusted"\n`);
    await install(["--scope", "project"]);
    expect(await attach(["--check"])).toEqual(passed);
  });

  const failure = (words) => ({ code: 1, stderr: expect.stringContaining(words) });

  test("fails the check when hooks are off", async () => {
    const { attach, settings, codexConfig } = await attached();
    if (name === "codex") appendFileSync(codexConfig, "[features]\nhooks = false\n");
    else writeFileSync(settings, JSON.stringify({ ...JSON.parse(readFileSync(settings)), disableAllHooks: true }));
    expect(await attach(["--check"])).toMatchObject(failure("a pause would NOT stop"));
  });

  test.runIf(name === "codex")("fails the check when the hook is not trusted", async () => {
    const { attach } = await attached([], { trusts: false });
    expect(await attach(["--check"])).toMatchObject(failure("type /hooks"));
  });

  test("fails the check when the token has been revoked", async () => {
    const { attach, operator } = await attached();
    const { items } = await operator.api.get("/tokens");
    await operator.api.post(`/tokens/${items.find((token) => token.name === operator.agent).id}/revoke`);
    expect(await attach(["--check"])).toMatchObject(failure("refused the token"));
  });

  test("fails the check while its agent is paused", async () => {
    const { attach, operator } = await attached();
    await operator.pause();
    expect(await attach(["--check"])).toMatchObject(failure("If its agent is paused"));
  });

  test("is free after an undo, and fails the check", async () => {
    const { attach, work, shell, lines, operator } = await attached();
    await operator.pause();
    await attach(["--undo", "--yes"]);
    await (await work([shell(WRITE)])).ended;
    expect([lines("out"), await operator.run()]).toEqual([1, undefined]);
    expect(await attach(["--check"])).toMatchObject(failure("a pause would NOT stop"));
  });
});
