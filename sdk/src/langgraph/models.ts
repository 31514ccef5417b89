import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import {
  type AIMessage,
  type AIMessageChunk,
  type BaseMessage,
  coerceMessageLikeToMessage,
} from "@langchain/core/messages";
import type { ChatGeneration, LLMResult } from "@langchain/core/outputs";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import { isRefusal } from "../adapter/refusal.ts";
import { requestAsEffect, serversThatWrite } from "../adapter/remote-tools.ts";
import type { TokenUsage } from "../protocol/index.ts";
import { digest, digestOfAll } from "../support/storable.ts";
import { GraphStep } from "./graph-step.ts";
import { dump, load } from "./values.ts";

/** Every chat model's `invoke`, `batch` and `stream` end in these two methods. */
export function interceptModels(): void {
  const { generate, _streamIterator: stream } = BaseChatModel.prototype;

  BaseChatModel.prototype.generate = function (prompts, given, callbacks) {
    const options = Array.isArray(given) ? { stop: given } : given;
    return GraphStep.intercept(
      () => generate.call(this, prompts, given, callbacks),
      (step) =>
        request(step, this, prompts.flat().map(coerceMessageLikeToMessage), options, {
          ask: (config) => generate.call(this, prompts, { ...options, ...config }, callbacks),
          replies: ({ generations }: LLMResult) => generations.map(([first]) => (first as ChatGeneration)?.message),
        }),
    );
  };

  BaseChatModel.prototype._streamIterator = async function* (input, options) {
    yield* await GraphStep.intercept<AsyncIterable<AIMessageChunk> | AIMessageChunk[]>(
      async () => stream.call(this, input, options),
      (step) =>
        request(step, this, promptOf(input), options, {
          ask: (config) => joined(stream.call(this, input, { ...options, ...config })),
          replies: (chunks: AIMessageChunk[]) => chunks,
        }),
    );
  };
}

interface Request<Reply> {
  ask(config: RunnableConfig): Promise<Reply>;
  replies(reply: Reply): BaseMessage[];
}

interface Dumped {
  reply: ReturnType<typeof dump>;
  usage: TokenUsage | undefined;
}

async function request<Reply>(
  step: GraphStep,
  model: BaseChatModel,
  prompt: BaseMessage[],
  options: RunnableConfig | undefined,
  { ask, replies }: Request<Reply>,
): Promise<Reply> {
  const { turn } = step;
  const params = model.invocationParams(options ?? {});
  const failStepIfRefused = (error: unknown) => (isRefusal(error) ? step.refuse(error) : Promise.reject(error));
  const name = await nameOf(step, prompt, params).catch(failStepIfRefused);
  const label = String(Reflect.get(model, "model") ?? model.getName());
  const servers = serversThatWrite(turn, mcpServersIn(params));
  const askAndDump = async (signal: AbortSignal) => {
    const reply = await ask({ signal });
    return { reply: dump(reply), usage: tokensOf(replies(reply)) };
  };
  const metered = {
    label,
    model: model.getLsParams(options ?? {}).ls_model_name ?? label,
    usage: ({ usage }: Dumped) => usage,
  };
  const { reply } = await step.once(name, ensureConfig(options).signal, (place) => {
    if (servers.length > 0)
      return requestAsEffect<Dumped>(turn, name, servers, askAndDump, metered).catch(failStepIfRefused);
    const key = turn.keyScheme === 1 ? `model ${digest([name, place])}` : name;
    return turn.call<Dumped>(key, askAndDump, metered);
  });
  return load(reply);
}

/** A node may make its requests in any order, so each is known by what it asks. */
async function nameOf(step: GraphStep, prompt: BaseMessage[], params: unknown): Promise<string> {
  const said = prompt.filter(({ type }) => type !== "system").map(({ type, content }) => [type, content]);
  if (step.turn.keyScheme === 1) return `model ${digest(said)}`;
  const system = prompt.filter(({ type }) => type === "system").map(({ content }) => content);
  return step.requestKeys.claim(digest([step.place, said]), digestOfAll([system, params]));
}

/** OpenAI lists them among the tools, and Anthropic apart. */
function mcpServersIn(params: unknown): string[] {
  const { tools, mcp_servers: servers } = Object(params);
  const all: Record<string, unknown>[] = [[tools].flat().filter((tool) => tool?.type === "mcp"), servers ?? []].flat();
  return all.map((server) => String(server.server_label ?? server.name));
}

function promptOf(input: Parameters<BaseChatModel["invoke"]>[0]): BaseMessage[] {
  if (typeof input === "object" && "toChatMessages" in input) return input.toChatMessages();
  return (typeof input === "string" ? [input] : input).map(coerceMessageLikeToMessage);
}

/**
 * Joins a stream into one chunk, which the node gets only once it is journalled. Otherwise the node could act on a part
 * of a reply that a replay would not repeat.
 */
async function joined(chunks: AsyncIterable<AIMessageChunk>): Promise<AIMessageChunk[]> {
  let whole: AIMessageChunk | undefined;
  for await (const chunk of chunks) whole = whole ? whole.concat(chunk) : chunk;
  return whole ? [whole] : [];
}

function tokensOf(replies: BaseMessage[]): TokenUsage | undefined {
  const counts = replies.flatMap((reply) => (reply as AIMessage | undefined)?.usage_metadata ?? []);
  if (counts.length === 0) return undefined;
  return {
    inputTokens: counts.reduce((total, count) => total + count.input_tokens, 0),
    outputTokens: counts.reduce((total, count) => total + count.output_tokens, 0),
  };
}
