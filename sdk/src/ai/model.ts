import * as ai from "ai";
import { eitherSignal, type Turn } from "../adapter/turn.ts";
import { isInsideOperation } from "../execution/scope.ts";
import type { TokenUsage } from "../protocol/index.ts";
import { remoteServersIn } from "./remote-servers.ts";
import { upgradeReply } from "./upgrade.ts";
import { packed, unpacked } from "./values.ts";

type Model = ReturnType<typeof ai.wrapLanguageModel>;
type Provider = Parameters<typeof ai.customProvider>[0]["fallbackProvider"];
export type Params = Parameters<Model["doGenerate"]>[0];
type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
type Streamed = Awaited<ReturnType<Model["doStream"]>>;
type Headers = Record<string, string>;
export type Part = Streamed["stream"] extends ReadableStream<infer Item> ? Item : never;

/**
 * The parts of a streamed reply. Those in `shown` were passed on as they arrived. `withheld` starts at the first part
 * that could start a tool, and is passed on only once the reply is journalled.
 */
interface StreamedReply {
  shown: Part[];
  withheld: Part[];
  headers?: Headers;
}

/** Is given each part of a streamed reply as it arrives, inside the model's call. A replay gives it none. */
export type WatchReply = (part: Part) => void;

export function journalledModel(model: ai.LanguageModel, turn: Turn, watch?: WatchReply): Model {
  return ai.wrapLanguageModel({
    model: resolved(model),
    middleware: {
      specificationVersion: "v3",
      wrapGenerate: ({ model, params }) =>
        isInsideOperation() ? model.doGenerate(params) : generate(model, params, turn),
      wrapStream: ({ model, params }) =>
        isInsideOperation() ? model.doStream(params) : stream(model, params, turn, watch),
    },
  });
}

/** `prepareStep` may name a model, or give one of an older specification. */
function resolved(model: ai.LanguageModel): Model {
  if (typeof model === "string")
    return resolved((globalThis.AI_SDK_DEFAULT_PROVIDER ?? ai.gateway).languageModel(model));
  if (model.specificationVersion !== "v2") return model;
  // AI SDK 6 upgrades the models of a provider that states no version, and offers no other way to do so.
  const fallbackProvider = { languageModel: () => model } as unknown as Provider;
  return ai.customProvider({ fallbackProvider }).languageModel(model.modelId);
}

function journalled<Reply>(
  { model: { modelId }, params, turn }: { model: Model; params: Params; turn: Turn },
  ask: (signal: AbortSignal) => Promise<Reply>,
  usage: (reply: Reply) => TokenUsage | undefined,
): Promise<Reply> {
  return turn.model(ask, { label: modelId, model: modelId, usage }, remoteServersIn(params));
}

/** The bodies are passed on but not journalled: the request's is the whole transcript, and the response's the reply. */
async function generate(model: Model, params: Params, turn: Turn): Promise<Generated> {
  let live: Generated | undefined;
  const stored = await journalled<Generated>(
    { model, params, turn },
    async (signal) => {
      live = await model.doGenerate({ ...params, abortSignal: eitherSignal(signal, params.abortSignal) });
      const { request, response: { body, ...response } = {}, ...reply } = live;
      return packed({ ...reply, response: { ...response, headers: withoutCookies(response.headers) } }) as Generated;
    },
    ({ usage }) => tokensOf(usage),
  );
  const reply = unpacked<Generated>(stored);
  const response = { ...reply.response, body: live?.response?.body };
  return { ...reply, content: upgradeReply(reply.content), request: live?.request, response };
}

/** Rejects if the provider refuses the request, so that it can be retried. A later failure is part of the stream. */
function stream(model: Model, params: Params, turn: Turn, watch?: WatchReply): Promise<Streamed> {
  return new Promise((resolve, reject) => {
    let live = false;
    const parts = new ReadableStream<Part>({
      async start(out) {
        const ask = async (signal: AbortSignal) => {
          const source = await model.doStream({ ...params, abortSignal: eitherSignal(signal, params.abortSignal) });
          live = true;
          const headers = withoutCookies(source.response?.headers);
          resolve({ stream: parts, request: source.request, response: { headers } });
          const reply = await record(source.stream, signal, (part) => out.enqueue(part), watch);
          return packed({ ...reply, headers }) as StreamedReply;
        };
        try {
          const stored = await journalled({ model, params, turn }, ask, tokensOfStream);
          const { shown, withheld, headers } = unpacked<StreamedReply>(stored);
          for (const part of upgradeReply(live ? withheld : [...shown, ...withheld])) out.enqueue(part);
          resolve({ stream: parts, response: { headers } });
        } catch (error) {
          if (live) out.enqueue({ type: "error", error });
          else reject(error);
        }
        out.close();
      },
    });
  });
}

async function record(source: Streamed["stream"], signal: AbortSignal, show: (part: Part) => void, watch?: WatchReply) {
  const reply: StreamedReply = { shown: [], withheld: [] };
  for await (const part of source as unknown as AsyncIterable<Part>) {
    signal.throwIfAborted();
    if (part.type === "error") throw part.error;
    watch?.(part);
    const withholds = reply.withheld.length > 0 || part.type === "tool-call" || part.type === "finish";
    if (!withholds) show(part);
    if (!["raw", "ping"].includes(part.type)) append(withholds ? reply.withheld : reply.shown, part);
  }
  if (!reply.withheld.some(({ type }) => type === "finish")) throw new Error("The model's stream ended unfinished");
  return reply;
}

/** Joins deltas, so that the journal does not hold an object for each token. */
function append(parts: Part[], part: Part): void {
  const last = parts.at(-1);
  const joins = last && "delta" in last && "delta" in part && last.type === part.type && last.id === part.id;
  if (joins && !part.providerMetadata) last.delta += part.delta;
  else parts.push({ ...part });
}

/** Those who may read a run's journal must not find a session there. */
function withoutCookies(headers: Headers | undefined): Headers | undefined {
  return headers && Object.fromEntries(Object.entries(headers).filter(([name]) => name.toLowerCase() !== "set-cookie"));
}

function tokensOfStream({ withheld }: StreamedReply): TokenUsage | undefined {
  const finish = withheld.find((part) => part.type === "finish");
  return finish && tokensOf(finish.usage);
}

function tokensOf({ inputTokens, outputTokens }: Generated["usage"]): TokenUsage {
  return { inputTokens: inputTokens.total, outputTokens: outputTokens.total };
}
