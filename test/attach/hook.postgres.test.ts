// The payloads were recorded from Claude Code 2.1.358 and Codex 0.177, with a mock model.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { inputLimits } from "@/attach/hooks/hook/input";
import { programs } from "@/attach/hooks/programs";
import { cliBundle } from "@/test/support/cli";
import { createMachine, createOperator } from "@/test/support/coding-agents";
import { briefProcessFlags } from "@/test/support/economies";
import { freePort } from "@/test/support/scratch";
import { startServer, type TestServer } from "@/test/support/server";
import { waitFor } from "@/test/support/wait";

let server: TestServer;
let command: string[];
beforeAll(async () => {
  server = await startServer();
  command = [process.execPath, ...briefProcessFlags(), await cliBundle(), "hook"];
});
afterAll(() => server?.stop());

function recorded(program, recording) {
  const lines = readFileSync(`test/attach/hook-payloads/${program}.jsonl`, "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line)).flatMap((line) => (line.recording === recording ? [line.payload] : []));
}

/** One conversation of the program, made of its recorded events. */
async function conversation(program = "claude-code") {
  const operator = await createOperator(server);
  const machine = createMachine();
  const session_id = randomUUID();
  const start = (input, { flags = [], env = {} } = {}) =>
    machine.start([...command, program, "--agent", operator.agent, ...flags], {
      input,
      env: { ...operator.env, ...env },
    });
  const send = (payload, options) => start(JSON.stringify({ ...payload, session_id }), options);
  /** The first recorded event of that name whose JSON has the text. */
  function event(name, text = "", recording = "tools") {
    const found = recorded(program, recording).find(
      (payload) => payload.hook_event_name === name && JSON.stringify(payload).includes(text),
    );
    if (!found) throw new Error(`No ${name} with ${text} was recorded`);
    return found;
  }
  async function replay(...payloads) {
    for (const payload of payloads) expect(await send(payload)).toEqual(letGo);
  }
  return { operator, machine, start, send, event, replay, pre: event("PreToolUse"), post: event("PostToolUse") };
}

/** Any reply that says "allow" would skip the user's own permission prompt. */
const letGo = { code: 0, stdout: expect.stringMatching(/^ *$/), stderr: "" };
const blocked = (words) => ({ code: 2, stderr: expect.stringContaining(words) });

describe.concurrent.for(["claude-code", "codex"])("the hook of %s", (program) => {
  test("works from the environment alone, drains a tool, and holds the next until the resume", async () => {
    const { operator, machine, pre, post, event } = await conversation(program);
    const env = { PAUSEPOINT_URL: server.url, PAUSEPOINT_TOKEN: server.token };
    const send = (payload) => machine.start([...command, program], { input: JSON.stringify(payload), env });
    const run = async () => (await operator.api.get(`/runs?agent=${program}`)).items[0];
    const effects = async () => (await operator.api.get(`/runs/${(await run()).id}/effects`)).items;

    expect(await send(pre)).toEqual(letGo);
    const resume = await operator.pause({ agent: program });
    const patience = { timeout: 60_000 };
    await vi.waitFor(async () => expect((await run()).status).toBe("pausing"), patience);
    expect(await send(post)).toEqual(letGo);
    const next = send(event("PreToolUse", "touch b"));
    await vi.waitFor(async () => expect((await effects())[1].status).toBe("held"), patience);
    expect(await run()).toMatchObject({ status: "paused", session: { via: program }, labels: { folder: "shop" } });
    expect(next.child.exitCode).toBeNull();

    await resume();
    expect(await next).toEqual(letGo);
    expect(await effects()).toMatchObject([
      { label: pre.tool_name, status: "succeeded" },
      { label: "Bash", status: "in_flight" },
    ]);
    await send(event("SessionEnd"));
    expect(await run()).toMatchObject({ status: "completed" });
  });

  test("gives its own reply to a rejection and to a kill, which lasts", async () => {
    const { operator, send, event, pre } = await conversation(program);
    const resume = await operator.pause();
    const held = send(pre);
    await operator.reject("Wrong customer");
    const rejected = await held;
    await operator.kill("It loops");
    await resume();
    await send(event("SessionEnd"));
    const killed = await send(event("PreToolUse", "touch b"));
    expect([rejected, killed]).toMatchObject([blocked("Their reason: Wrong customer"), blocked("It loops")]);

    const replies = [rejected, killed].map(({ stdout }) => stdout.trim() && JSON.parse(stdout));
    const denial = ({ stderr }) => ({
      hookSpecificOutput: {
        hookEventName: "PreToolUse",
        permissionDecision: "deny",
        permissionDecisionReason: stderr.trim(),
      },
    });
    const stop = { continue: false, stopReason: killed.stderr.trim() };
    expect(replies).toEqual(program === "codex" ? ["", ""] : [denial(rejected), { ...denial(killed), ...stop }]);
  });

  test("leaves a subagent's tool open when the main turn ends", async () => {
    const { operator, event, replay } = await conversation(program);
    const [starts, begins] = ["SUBTASK", "touch s"].map((text) => event("PreToolUse", text, "subagent"));
    await replay(starts, begins, event("Stop"));
    expect(await operator.statuses()).toEqual(["Bash in_flight"]);
    await replay(event("PostToolUse", "touch s", "subagent"));
    expect(await operator.statuses()).toEqual(["Bash succeeded"]);
  });
});

describe.concurrent("a held tool", () => {
  test("is told of the rule that its repeated reads have tripped", async () => {
    const { operator, send, event, replay, pre } = await conversation();
    const scope = { agent: operator.agent };
    await operator.api.post("/rules", { name: "Stuck", scope, when: { repeats: 2 }, mode: "pause" });
    // Their duration covers the time between them, so that a busy machine does not make them look like polling.
    const read = { ...event("PostToolUse", '"Read"'), duration_ms: 600_000 };
    // On a busy machine the hook may give up a report.
    await waitFor("the trip", async () => {
      await replay({ ...read, tool_use_id: randomUUID() });
      return (await operator.api.get(`/runs?agent=${operator.agent}`)).items[0]?.usage.calls >= 2;
    });
    expect(await send(pre, { flags: ["--wait", "1"] })).toMatchObject(
      blocked('The rule "Stuck" has paused this agent\'s tools. It asked for "Read" 2 times in a row'),
    );
  });

  test("has had its reads told apart by thread, under keys and hashes that reveal nothing", async () => {
    const { operator, event, replay } = await conversation();
    const read = { ...event("PostToolUse", '"Read"'), tool_response: "1234", duration_ms: 600_000 };
    const run = async () => (await operator.api.get(`/runs?agent=${operator.agent}`)).items[0];
    async function reported(change = {}) {
      const before = (await run())?.usage.calls ?? 0;
      // On a busy machine the hook may give up a report.
      await waitFor("the report", () =>
        replay({ ...read, ...change }).then(async () => (await run())?.usage.calls > before),
      );
      const { items } = await operator.api.get(`/runs/${(await run()).id}/story`);
      const last = items.findLast(({ type }) => type !== "event");
      return { ...last.round?.at(-1), ...last };
    }
    const { result } = await reported();
    expect(result).not.toContain(createHash("sha256").update('"1234"').digest("hex").slice(0, 16));
    // Some providers give every call the same id.
    expect(await reported()).toMatchObject({ type: "fold", names: ["Read"] });
    expect((await reported({ agent_id: "helper" })).result).not.toBe(result);
    await reported({ tool_name: "TaskOutput" });
    expect(await reported({ tool_name: "TaskOutput" })).toMatchObject({ type: "operation", name: "TaskOutput" });
  });

  test("is denied at the hook's time-out, and again after its conversation has ended and been resumed", async () => {
    const { operator, send, event, replay, pre } = await conversation();
    await replay(event("SessionStart"));
    await operator.pause({ runIds: [(await operator.run()).id] });
    expect(await send(pre, { flags: ["--wait", "1"] })).toMatchObject(
      blocked('"Write" is paused, and was not performed'),
    );
    await replay(event("SessionEnd"));
    expect(await send(pre, { flags: ["--wait", "0"] })).toMatchObject(blocked("is paused"));
  });

  test.for(["SIGTERM", "SIGKILL", "its agent's death"])("is never admitted after %s", async (how) => {
    const { operator, send, pre } = await conversation();
    const resume = await operator.pause();
    const held = send(pre);
    await operator.effect("held");
    if (how.startsWith("SIG")) {
      held.child.kill(how);
      await held;
    } else held.child.stdout.destroy();
    await resume();
    expect(await held).toMatchObject(how === "SIGKILL" ? { code: null } : blocked("interrupted"));
    expect(await operator.effects()).toMatchObject([{ attempts: 0 }]);
  });
});

describe.concurrent("an admission", () => {
  test("is given back if the agent has died meanwhile", async () => {
    const { operator, send, pre } = await conversation();
    const asking = send(pre);
    asking.child.stdout.destroy();
    expect(await asking).toMatchObject({ code: 2 });
    expect(await operator.effects()).toMatchObject([{ status: "failed", attempts: 1 }]);
  });

  test("is shared by a hook that is installed twice, and is not given again after a success", async () => {
    const { operator, send, pre, post, replay } = await conversation();
    for (const payload of [pre, post])
      expect(await Promise.all([send(payload), send(payload)])).toEqual([letGo, letGo]);
    expect(await send(pre)).toMatchObject(blocked("was not performed again"));
    await replay({ ...pre, tool_input: { file_path: "/another/call/with/the/same/id" } });
    expect(await operator.statuses()).toEqual(["Write succeeded", "Write in_flight"]);
  });

  test("is asked for anew when a call that was put off comes back", async () => {
    const { operator, send, event, pre, post, replay } = await conversation();
    await replay(pre, event("Stop"));
    const resume = await operator.pause();
    const again = send(pre);
    await operator.effect("held");
    await resume();
    expect(await again).toEqual(letGo);
    await replay(post);
    expect(await operator.statuses()).toEqual(["Write unknown", "Write succeeded"]);
  });

  test("lasts as long as the tool may, and takes large arguments", async () => {
    const { operator, event, replay } = await conversation();
    const tool_input = { command: "é\0".repeat(1_000_000), timeout: 3_600_000 };
    await replay({ ...event("PreToolUse", "touch b"), tool_input });
    const [{ expiresAt }] = (await operator.api.get(`/sessions/${(await operator.run()).id}`)).unreported;
    const [{ startedAt }] = await operator.effects();
    expect(Date.parse(expiresAt) - Date.parse(startedAt)).toBe(3_660_000);
  });
});

describe.concurrent("the end of a tool", () => {
  test("is read from each of Claude Code's recorded events", () => {
    const outcomes = recorded("claude-code", "tools")
      .filter(({ hook_event_name }) => hook_event_name.startsWith("PostToolUse"))
      .map((payload) => `${payload.tool_name} ${programs["claude-code"].endings(payload)?.[0].report.outcome}`);
    expect(outcomes).toEqual([
      ...["Write succeeded", "Read undefined", "Bash failed", "mcp__shop__ok succeeded", "mcp__shop__bad failed"],
      ...["mcp__shop__hang unknown", "mcp__shop__die unknown", ...Array(4).fill("Bash unknown")],
    ]);
  });

  test("is in doubt while a command is in the background, until Claude Code tells of its end", async () => {
    const { operator, event, replay } = await conversation();
    await replay(...["PreToolUse", "PostToolUse"].map((name) => event(name, "touch c")));
    await operator.pause();
    expect((await operator.until("paused")).doubts).toHaveLength(1);
    await replay(event("UserPromptSubmit", "touch c"));
    expect(await operator.effects()).toMatchObject([{ status: "succeeded", leaked: true }]);
  });

  test("stays in doubt after /clear, which a background command outlives", async () => {
    const { operator, event, replay } = await conversation();
    await replay(event("PreToolUse", "touch c"), { ...event("SessionEnd"), reason: "clear" });
    await operator.pause();
    expect((await operator.until("paused")).doubts).toHaveLength(1);
  });

  test("is certain if Claude Code's own check refused it, and unknown if it was interrupted", () => {
    const [failure] = recorded("claude-code", "tools").filter(({ error }) => error === "Exit code 3");
    const reportOf = (change) => programs["claude-code"].endings({ ...failure, ...change })[0].report;
    expect(reportOf({ hook_event_name: "PermissionDenied" })).toMatchObject({ outcome: "failed", notPerformed: true });
    expect(reportOf({ is_interrupt: true })).toMatchObject({ outcome: "unknown" });
    expect(reportOf({ error: "Exit code 7\ncurl: connection refused" })).toMatchObject({ outcome: "failed" });
  });

  test("is unknown as soon as its batch ends, if the user refused it", async () => {
    const { operator, event, replay } = await conversation();
    await replay(...["PreToolUse", "PermissionRequest", "PostToolBatch"].map((name) => event(name, "", "refused")));
    expect(await operator.statuses()).toEqual(["Write unknown"]);
  });

  test("of a skill's command is the skill's", async () => {
    const { operator, event, replay } = await conversation();
    await replay(...["PreSkillShellCommand", "PostToolUse"].map((name) => event(name, "", "skill")));
    expect(await operator.statuses()).toEqual(["Bash succeeded"]);
  });

  test("is due sooner once Codex's next tool is held, and is unknown when the turn ends", async () => {
    const { operator, send, event, replay, pre } = await conversation("codex");
    await replay(event("PreToolUse", "mcp__shop__bad"));
    await operator.pause();
    const held = send(pre);
    await vi.waitFor(
      async () => {
        const { unreported } = await operator.api.get(`/sessions/${(await operator.run()).id}`);
        expect(unreported.filter(({ expiresAt }) => Date.parse(expiresAt) > Date.now() + 30_000)).toEqual([]);
      },
      { timeout: 60_000, interval: 200 },
    );
    held.child.kill("SIGKILL");
    await replay(event("Interrupt", "", "interrupt"));
    expect((await operator.until("paused")).doubts).toHaveLength(1);
  });

  test("is not awaited for a command that Codex runs as a patch", async () => {
    const { operator, replay } = await conversation("codex");
    await replay(...recorded("codex", "patch").filter(({ tool_name }) => tool_name));
    expect(await operator.statuses()).toEqual(["Bash failed", "apply_patch succeeded"]);
  });
});

describe.concurrent("a failure of the hook's own", () => {
  test.for([
    ["no token", { env: { PAUSEPOINT_TOKEN: "" } }, "No token"],
    ["a wrong token", { env: { PAUSEPOINT_TOKEN: "wrong" } }, "refused the token"],
    ["an unknown flag", { flags: ["--version"] }, "Unknown option"],
  ])("blocks a tool, but not the end of a turn: %s", async ([, options, words]) => {
    const { send, event, pre } = await conversation();
    expect(await send(pre, options)).toMatchObject(blocked(words));
    expect(await send(event("Stop"), options)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(words) });
  });

  const cutShort = '{"hook_event_name":"PreToolUse","tool_input":{"hook_event_name":"Stop"';
  test.for([
    ["empty", "", blocked("is empty")],
    ["null", "null", blocked("no hook_event_name")],
    ["cut short", cutShort, blocked("not JSON")],
    ["a Stop that is cut short", '{"hook_event_name":"Stop","last', { code: 1 }],
    ["without a tool", '{"hook_event_name":"PreToolUse","session_id":"a"}', blocked("no tool_name")],
    ["never closed", null, blocked("did not end")],
    ["huge", () => Buffer.alloc(inputLimits.bytes + 1, " "), blocked("larger than")],
  ])("is input that is %s", async ([, input, expected]) => {
    const { start } = await conversation();
    expect(await start(typeof input === "function" ? input() : input)).toMatchObject(expected);
  });

  test.for([
    ["is silent", () => {}, "Cannot reach"],
    ["answers with a page", (response) => response.end("<html>"), "Check the URL"],
    ["answers with other JSON", (response) => response.end('{"id":"a","decision":"yes"}'), "Check the URL"],
    ["answers with nothing", (response) => response.end(), "could not be asked"],
  ])("blocks a tool if the server %s", async ([, answer, words], { onTestFinished }) => {
    const other = createServer((_, response) => answer(response));
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void other.close());
    const { send, pre } = await conversation();
    const env = { PAUSEPOINT_URL: `http://127.0.0.1:${other.address().port}` };
    expect(await send(pre, { env })).toMatchObject(blocked(words));
  });

  test("blocks a tool also when the launcher leaves the hook to the other commands", async () => {
    const { machine, pre } = await conversation();
    const asked = machine.start([...command.slice(0, -1), "--", "hook", "codex"], { input: JSON.stringify(pre) });
    expect(await asked).toMatchObject(blocked("No token"));
  });

  test("blocks a tool on an uncaught error", async () => {
    const { send, pre } = await conversation();
    const fault = 'process.on("newListener",(name)=>name==="SIGQUIT"&&process.nextTick(()=>{throw Error("Broken")}))';
    const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(fault)}` };
    expect(await send(pre, { env })).toMatchObject(blocked("Broken"));
  });

  test("blocks all but read-only tools while the server is down", async () => {
    const { send, event } = await conversation();
    const env = { PAUSEPOINT_URL: `http://127.0.0.1:${await freePort()}` };
    const options = { env, flags: ["--read-only", "Other,mcp__*__ok"] };
    const tools = ['"Read"', "mcp__shop__ok", "mcp__shop__bad"].map((tool) => event("PreToolUse", tool));
    const answers = await Promise.all(tools.map((payload) => send(payload, options)));
    expect(answers).toMatchObject([letGo, letGo, blocked("Cannot reach Pausepoint")]);
  });
});

test("a held tool waits through a restart of the server", async () => {
  const { operator, send, pre } = await conversation();
  const resume = await operator.pause();
  const held = send(pre);
  await operator.effect("held");
  // The hook writes a space after each poll, so by then it has heard that it is held.
  await once(held.child.stdout, "data");
  await server.kill();
  await server.restart();
  expect(held.child.exitCode).toBeNull();
  await resume();
  expect(await held).toEqual(letGo);
});
