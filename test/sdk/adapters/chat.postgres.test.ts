import {
  DefaultChatTransport,
  dynamicTool,
  lastAssistantMessageIsCompleteWithToolCalls,
  smoothStream,
  stepCountIs,
  streamText,
  tool,
} from "ai";
import { createWorker } from "pausepoint/sdk";
import { fromAiSdk, resumeChat, startChat } from "pausepoint/sdk/ai";
import { describe } from "vitest";
import { z } from "zod";
import { READ_AGAIN } from "@/sdk/src/ai/chat/wire";
import { createRunChat } from "@/sdk/src/ai/react/run-chat";
import { sceneTest } from "@/test/support/scene";
import { waitFor } from "@/test/support/wait";

const test = sceneTest();

const inputSchema = z.object({ order: z.string() });
const text = (...words) => [
  { type: "text-start", id: "t" },
  ...words.map((delta) => (typeof delta === "string" ? { type: "text-delta", id: "t", delta } : delta)),
  { type: "text-end", id: "t" },
];
const call = (toolName, toolCallId = toolName) => ({
  type: "tool-call",
  toolCallId,
  toolName,
  input: '{"order":"A-1"}',
});
const forEver = () => new Promise(() => {});

/** Gives each reply once. A function among a reply's parts is awaited in its place. */
function modelOf(...replies) {
  const prompts = [];
  async function* parts(reply) {
    for (const part of reply) {
      if (typeof part === "function") await part();
      else yield part;
    }
    const unified = reply.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
    yield { type: "finish", finishReason: { unified }, usage: { inputTokens: {}, outputTokens: {} } };
  }
  const doStream = async ({ prompt }) => ({ stream: ReadableStream.from(parts(replies[prompts.push(prompt) - 1])) });
  return { specificationVersion: "v3", provider: "test", modelId: "scripted", supportedUrls: {}, doStream, prompts };
}

/** A worker for the agent, and pages whose requests go straight to the routes. */
async function chatWith(scene, onTestFinished, settings, options = {}) {
  const name = scene.agent("chat");
  const agent = fromAiSdk({ stopWhen: stepCountIs(5), ...settings }, { name, chat: true, ...options });
  const worker = createWorker({ agents: [agent], url: scene.server.url, token: scene.server.token });
  await worker.start();
  onTestFinished(() => worker.stop({ timeoutMs: 0 }));
  const fetch = (_url, { body, headers }) =>
    body
      ? startChat(scene.client, agent, { conversation: name, messages: JSON.parse(body).messages, ifHeld: "refuse" })
      : resumeChat(scene.client, { conversation: name, headers: new Headers(headers) });
  const transport = new DefaultChatTransport({ fetch });
  function page(init = {}) {
    const [errors, ends] = [[], []];
    const chat = createRunChat(() => ({
      id: name,
      transport,
      onError: ({ message }) => errors.push(message),
      onFinish: (end) => ends.push(end),
      ...init,
    }));
    const state = () => chat.lastMessage?.metadata?.pausepoint;
    const shown = () =>
      (chat.lastMessage?.parts ?? []).flatMap(
        (part) => part.text ?? (part.toolCallId ? `${part.type} ${part.state}` : []),
      );
    const until = (...expected) =>
      waitFor(
        `the page to show ${expected}`,
        () => JSON.stringify([...shown(), state()?.status]) === JSON.stringify(expected),
      );
    const finished = (count = 1) => waitFor("the answer to end", () => ends.length >= count);
    return { chat, errors, ends, state, shown, until, finished };
  }
  return { name, page, fetch };
}

describe.concurrent("the bridge to useChat", () => {
  test("builds the message that the AI SDK builds without Pausepoint", async ({ scene, expect, onTestFinished }) => {
    const settings = () => ({
      model: modelOf(
        [
          { type: "reasoning-start", id: "r" },
          { type: "reasoning-delta", id: "r", delta: "Hm." },
          { type: "reasoning-end", id: "r", providerMetadata: { test: { signature: "abc" } } },
          ...text("One ", "moment."),
          { type: "tool-input-start", id: "look_up", toolName: "look_up" },
          { type: "tool-input-delta", id: "look_up", delta: '{"order":"A-1"}' },
          { type: "tool-input-end", id: "look_up" },
          call("look_up"),
          call("refund"),
          call("broken"),
          ...text("Asked."),
        ],
        [...text("Done."), { type: "source", sourceType: "url", id: "s", url: "https://example.com/" }],
      ),
      tools: {
        look_up: dynamicTool({
          inputSchema,
          execute: () => ({ at: new Date(0), link: new URL("https://example.com/") }),
        }),
        refund: tool({ inputSchema, title: "Refund", execute: () => "refunded" }),
        broken: tool({ inputSchema, execute: () => Promise.reject(new Error("No such order")) }),
      },
      stopWhen: stepCountIs(5),
    });
    const { page } = await chatWith(scene, onTestFinished, settings(), { chat: { sendSources: true } });
    const fetch = async () =>
      streamText({ ...settings(), prompt: "Hi" }).toUIMessageStreamResponse({ sendSources: true });
    const [bridged, plain] = [page(), page({ transport: new DefaultChatTransport({ fetch }) })];
    await Promise.all([bridged, plain].map(({ chat }) => chat.sendMessage({ text: "Hi" })));

    expect(await scene.run(bridged.chat.lastMessage.id)).toMatchObject({ status: "completed", error: null });
    expect(plain.shown()).toHaveLength(7);
    expect(bridged.chat.lastMessage.parts).toEqual(plain.chat.lastMessage.parts);
    expect(bridged.ends).toMatchObject([{ isError: false, finishReason: "stop" }]);
  });

  test("takes back an aborted reply, and keeps what a pause in a tool does not undo", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    let endRefund = null;
    let refunds = 0;
    const model = modelOf(
      text("Lost ", "words", forEver),
      [...text("I will."), call("refund")],
      text("Gone", forEver),
      text("Done."),
    );
    const execute = () =>
      new Promise((resolve) => {
        refunds++;
        endRefund = resolve;
      });
    const { page, fetch } = await chatWith(scene, onTestFinished, {
      model,
      tools: { refund: tool({ inputSchema, execute }) },
    });
    const first = page();
    void first.chat.sendMessage({ text: "Hi" });
    await first.until("Lost words", "running");
    const { runId } = first.state();
    const plain = (await fetch("", {})).text();
    let resume = await scene.paused(runId);
    await first.until("paused");
    await resume();

    await first.until("I will.", "tool-refund input-available", "running");
    await waitFor("the refund to begin", () => endRefund);
    const hold = await scene.pause(runId);
    await scene.until(runId, ({ pause }) => pause.holdId === hold.id && pause.signalledAt);
    endRefund("refunded");
    await waitFor("the page to say paused", () => first.state().status === "paused");
    expect(first.shown()[0]).toBe("I will.");
    await scene.client.resume(hold.id);

    const before = ["I will.", "tool-refund output-available"];
    await first.until(...before, "Gone", "running");
    const closedTab = structuredClone(first.chat.messages);
    resume = await scene.paused(runId);
    const newTab = page();
    void newTab.chat.resumeStream();
    await newTab.until(...before, "paused");
    await resume();
    await Promise.all([first.finished(), newTab.finished()]);

    const reopened = page({ messages: closedTab });
    await reopened.chat.resumeStream();
    for (const each of [first, newTab, reopened]) {
      expect(each.shown()).toEqual([...before, "Done."]);
      expect(each).toMatchObject({ errors: [], ends: [{ isError: false }] });
    }
    expect([first.chat.messages.length, reopened.chat.messages.length, refunds]).toEqual([2, 2, 1]);
    expect(await plain).toContain(READ_AGAIN);
    expect((await fetch("", {})).status).toBe(204);
  });

  test("shows nothing that a provider's tool gave in an aborted reply", async ({ scene, expect, onTestFinished }) => {
    const found = (result) => ({ type: "tool-result", toolCallId: "code", toolName: "code", result });
    const model = modelOf(
      [{ ...call("code"), providerExecuted: true }],
      [found("lost"), ...text("Gone", forEver)],
      [found("kept"), ...text("Done.")],
    );
    const code = { type: "provider", id: "test.code", args: {}, inputSchema, supportsDeferredResults: true };
    const { page } = await chatWith(scene, onTestFinished, {
      model,
      tools: { code: { ...code, isProviderExecuted: true } },
    });
    const { chat, until, state, shown, finished } = page();
    void chat.sendMessage({ text: "Hi" });
    await waitFor("the reply to begin", () => shown().includes("Gone"));
    const resume = await scene.paused(state().runId);
    await until("tool-code input-available", "paused");
    await resume();
    await finished();
    expect(chat.lastMessage.parts.find(({ type }) => type === "tool-code").output).toBe("kept");
  });

  test("shows a failure, a kill and a refusal as errors, and goes on after them", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    const broken = text("Half", { type: "error", error: new Error("a private detail") });
    const model = modelOf(broken, broken, text("Slow", forEver), text("Fine."));
    const { name, page } = await chatWith(scene, onTestFinished, { model }, { retry: { attempts: 2, backoffMs: 1 } });
    const { chat, errors, until, state, shown, finished } = page();
    void chat.sendMessage({ text: "One" });
    await finished(1);
    expect(shown()).toEqual([]);

    void chat.sendMessage({ text: "Two" });
    await until("Slow", "running");
    await scene.client.kill(state().runId, { reason: "a private reason" });
    await finished(2);

    const hold = await scene.client.pause({ agent: name });
    await chat.sendMessage({ text: "Three" });
    expect(errors).toEqual([
      "The answer failed.",
      "The answer was stopped by an operator.",
      expect.stringContaining("is on hold"),
    ]);
    await scene.client.resume(hold.id);
    await chat.regenerate();
    expect(shown()).toEqual(["Fine."]);
    expect((await scene.client.list({ label: `conversation=${name}` })).items).toHaveLength(3);
  });

  test("goes on after a tool that runs in the browser", async ({ scene, expect, onTestFinished }) => {
    const model = modelOf([call("locate")], text("Found."));
    const { page } = await chatWith(scene, onTestFinished, { model, tools: { locate: tool({ inputSchema }) } });
    const { chat, until, errors } = page({
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
      onToolCall: ({ toolCall }) =>
        void chat.addToolOutput({ tool: "locate", toolCallId: toolCall.toolCallId, output: "Oslo" }),
    });
    void chat.sendMessage({ text: "Where?" });
    await until("Found.", "completed");
    expect(JSON.stringify(model.prompts[1].at(-1))).toContain("Oslo");
    expect([chat.messages.map(({ role }) => role), errors]).toEqual([["user", "assistant", "assistant"], []]);
  });

  test("waits for a tool's approval, which is a message to the run", async ({ scene, expect, onTestFinished }) => {
    const model = modelOf([call("refund")], text("Done."));
    const tools = { refund: tool({ inputSchema, needsApproval: true, execute: () => "refunded" }) };
    const { page } = await chatWith(scene, onTestFinished, { model, tools });
    const { chat, until, state, errors } = page();
    void chat.sendMessage({ text: "Hi" });
    await until("tool-refund approval-requested", "running");
    await waitFor("the question", async () => (await scene.client.get(state().runId)).progress?.note);
    await scene.client.send(state().runId, "yes");
    await until("tool-refund output-available", "Done.", "completed");
    expect(errors).toEqual([]);
  });

  test("refuses bad requests, another chat's answer, and what it cannot show truly", async ({
    scene,
    expect,
    onTestFinished,
  }) => {
    const settings = { model: modelOf(), experimental_transform: smoothStream() };
    const { name, page } = await chatWith(scene, onTestFinished, settings);
    const { chat, state } = page();
    await chat.sendMessage({ text: "Hi" });
    const { error, failures } = await scene.run(state().runId);
    expect([error.message, failures]).toEqual([expect.stringContaining("`experimental_transform`"), 1]);

    const start = (conversation, messages) => startChat(scene.client, name, { conversation, messages });
    const resume = (conversation, answer) =>
      resumeChat(scene.client, { conversation, headers: new Headers({ "pausepoint-answer": answer }) });
    const answers = await Promise.all([
      start(`${name} `, chat.messages),
      start(undefined, chat.messages),
      start(name, [{ role: "user" }]),
      start(name, "Hi"),
      resume(name, "nonsense"),
      resume("another", `${state().runId}:0`),
      resume(name, `${crypto.randomUUID()}:0`),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400, 404, 404]);
  });

  test("is left alone by an agent that only streams", async ({ scene, expect, onTestFinished }) => {
    const { page } = await chatWith(
      scene,
      onTestFinished,
      { model: modelOf(text("Quiet.")) },
      { chat: false, stream: true },
    );
    const { chat, errors, shown } = page();
    await chat.sendMessage({ text: "Hi" });
    expect([shown(), errors]).toEqual([[], [expect.stringContaining("the option `chat`")]]);
  });
});
