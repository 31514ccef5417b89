import { inspect } from "node:util";
import { createOpenAI } from "@ai-sdk/openai";
import * as ai from "ai";
import { fromAiSdk } from "pausepoint/sdk/ai";
import { z } from "zod";
import { isSix } from "@/sdk/src/ai/release";
import type { Scenario } from "./faithful";
import { withoutSerials } from "./model";

globalThis.AI_SDK_LOG_WARNINGS = false;

export const onSix = isSix();

export const toolOf = (execute, more = {}) =>
  ai.tool({ inputSchema: z.object({ item: z.string() }), execute, ...more });

/** Fields that differ from run to run without Pausepoint too, and those that the guide says a stored step lacks. */
const IGNORED = new Set(
  ["timestamp", "callId", "performance", "durationMs", "toolExecutionMs", "abortSignal", "signature"]
    .concat(["request", "body"])
    .concat(["experimental_context", "runtimeContext", "toolsContext"]),
);

/** Keeps each value's type, but takes a field that is `undefined` for a missing one. */
function comparable(value) {
  if (typeof value === "string") return withoutSerials(value).replace(/aitxt-\w{24}/g, "an id");
  if (Array.isArray(value)) return value.map(comparable);
  if (value instanceof Error) return `${value.name}: ${comparable(value.message)}`;
  if (value instanceof URL) return { url: value.href };
  if (Object.prototype.toString.call(value) !== "[object Object]") return value;
  if (value.base64) return { file: value.base64, mediaType: value.mediaType };
  const getters = "stepNumber" in value && "content" in value ? STEP_GETTERS : [];
  const keys = [...Object.keys(value), ...getters].filter((key) => !IGNORED.has(key) && value[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, comparable(value[key])]));
}
const STEP_GETTERS = ["text", "reasoning", "reasoningText", "files", "sources"].concat(
  ["Calls", "Results"].flatMap((kind) => [`tool${kind}`, `staticTool${kind}`, `dynamicTool${kind}`]),
);

/** A model for what the stand-in cannot say. `replies` has one for each time that the model has already spoken. */
function ownModel(outside, replies, specificationVersion) {
  const usage = { inputTokens: { total: 3, cacheRead: 1 }, outputTokens: { total: 2 }, raw: { cents: 1 } };
  async function doGenerate({ abortSignal: signal, headers, ...params }) {
    const body = JSON.stringify({
      input: "own",
      params: inspect(comparable(params), { depth: null, sorted: true, maxStringLength: null }),
    });
    await outside.client.fetch(outside.client.baseURL, { method: "POST", body, signal });
    const round = params.prompt.filter(({ role }) => role === "assistant").length;
    const reply = replies[round] ?? { content: [{ type: "text", text: "Done." }] };
    const unified = reply.content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
    const response = { id: `reply-${round}`, headers: { "x-left": `${9 - round}` } };
    return { usage, warnings: [], finishReason: { unified, raw: unified }, response, ...reply };
  }
  async function doStream(params) {
    const { content, warnings, response, ...finish } = await doGenerate(params);
    const partsOf = ({ type, text, ...rest }, index) =>
      text === undefined
        ? { type, ...rest }
        : ["start", "delta", "end"].map((stage) => ({
            type: `${type}-${stage}`,
            id: `${response.id} ${index}`,
            ...(stage === "delta" ? { delta: text } : rest),
          }));
    const start = [
      { type: "stream-start", warnings },
      { type: "response-metadata", id: response.id },
    ];
    const stream = ReadableStream.from([...start, ...content.flatMap(partsOf), { type: "finish", ...finish }]);
    return { stream, response: { headers: response.headers } };
  }
  return {
    specificationVersion,
    provider: "own",
    modelId: "own",
    supportedUrls: { "*/*": [/./] },
    doGenerate,
    doStream,
  };
}

/** A part of an own model's reply: `call("pay a")`. */
export function call(what: string, more = {}) {
  const [toolName, item] = what.split(" ");
  return { type: "tool-call", toolCallId: `${toolName}_${item}`, toolName, input: JSON.stringify({ item }), ...more };
}

const heard = new WeakMap<object, Set<string>>();

function kitOf(outside, library) {
  if (!heard.has(outside)) heard.set(outside, new Set());
  const everything = { depth: null, sorted: true, compact: false, maxStringLength: null };
  return {
    outside,
    openai: library.createOpenAI(outside.client),
    own: (replies, version = onSix ? "v3" : "v4") => ownModel(outside, replies, version),
    pay: (more = {}) => toolOf(({ item }) => outside.effect(`pay ${item}`), more),
    /** Makes what a callback saw part of the result. A replay may show it the same again, but nothing else. */
    see: (what, value) => void heard.get(outside).add(`${what}: ${inspect(comparable(value), everything)}`),
  };
}

/** Runs the AI SDK's own loop, and starts it again with a person's answers whenever it ends for approval. */
async function withoutAdapter(ask, outside) {
  const messages = [];
  const usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  for (;;) {
    const result = await ask(messages);
    await result.consumeStream?.();
    const step = (await result.steps).at(-1);
    messages.push(...((await result.responseMessages) ?? step.response.messages));
    for (const name of Object.keys(usage)) usage[name] += (await result.totalUsage)[name];
    const requests = step.content.filter(({ type, isAutomatic }) => type === "tool-approval-request" && !isAutomatic);
    if (requests.length === 0) return { result, text: step.text, finishReason: step.finishReason, messages, usage };
    const content = requests.map(({ approvalId, toolCall: { toolName, toolCallId, providerExecuted } }) => {
      const answer = outside.ask(`${toolName} ${toolCallId}`);
      const reason = answer === "yes" ? undefined : `An operator refused this tool call: ${answer}`;
      return { type: "tool-approval-response", approvalId, providerExecuted, approved: !reason, reason };
    });
    messages.push({ role: "tool", content });
  }
}

/**
 * `settings` makes the options of `generateText`, or with `agent` those of a ToolLoopAgent. `pick` chooses what is
 * compared of the outcome. `under` gives the scenario for another SDK, and the `ai` and provider that go with it.
 */
export function aiScenario({ settings, stream = false, agent = false, options, pick = (all) => all, ...rest }) {
  const scenarioFor = (library): Scenario => ({
    ...rest,
    build(outside) {
      const kit = kitOf(outside, library);
      const own = { model: kit.openai.chat("stand-in"), maxRetries: 0, stopWhen: ai.stepCountIs(9), ...settings(kit) };
      const source = agent ? new library.ToolLoopAgent(own) : own;
      const result = (outcome) => ({ ...comparable(pick(outcome)), seen: [...heard.get(outside)].sort() });
      const opening = [{ role: "user", content: "Go." }];
      function ask(later) {
        const request = { messages: [...opening, ...later], ...(options && { options }) };
        if (agent) return stream ? source.stream(request) : source.generate(request);
        return (stream ? ai.streamText : ai.generateText)({ ...own, ...request });
      }
      return {
        input: { messages: opening, options },
        adapted: (common) => library.fromAiSdk(source, { ...common, stream, result }),
        async plain() {
          const { result: last, ...outcome } = await withoutAdapter(ask, outside);
          return result({ ...outcome, output: own.output && (await last.output) });
        },
      };
    },
  });
  const present = { fromAiSdk, createOpenAI, ToolLoopAgent: ai.ToolLoopAgent };
  return { ...scenarioFor(present), under: (library) => scenarioFor({ ...present, ...library }) };
}
