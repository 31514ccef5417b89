import { customProvider, gateway, type LanguageModel, wrapLanguageModel } from "ai";
import { eitherSignal, type Turn } from "../adapter/turn.ts";
import { isInsideOperation } from "../execution/scope.ts";
import type { TokenUsage } from "../protocol/index.ts";

type Model = ReturnType<typeof wrapLanguageModel>;
type Provider = Parameters<typeof customProvider>[0]["fallbackProvider"];
type Params = Parameters<Model["doGenerate"]>[0];
type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
type Streamed = Awaited<ReturnType<Model["doStream"]>>;
export type Part = Streamed["stream"] extends ReadableStream<infer Item> ? Item : never;

/**
 * The parts of a streamed reply. Those in `shown` were passed on as they arrived. `withheld` starts at the first part
 * that could start a tool, and is passed on only once the reply is journalled.
 */
interface StreamedReply {
  shown: Part[];
  withheld: Part[];
}

/** Is given each part of a streamed reply as it arrives, inside the model's call. A replay gives it none. */
export type WatchReply = (part: Part) => void;

export function journalledModel(model: LanguageModel, turn: Turn, watch?: WatchReply): Model {
  return wrapLanguageModel({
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

/** `prepareStep` may name a model, or give one of the older specification. */
function resolved(model: LanguageModel): Model {
  if (typeof model === "string") return (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model);
  // The SDK upgrades the models of a provider that states no version, and offers no other way to do so.
  const fallbackProvider = { languageModel: () => model } as unknown as Provider;
  return customProvider({ fallbackProvider }).languageModel(model.modelId);
}

function generate(model: Model, params: Params, turn: Turn): Promise<Generated> {
  return turn.model<Generated>(
    async (signal) => {
      const abortSignal = eitherSignal(signal, params.abortSignal);
      // The request's body is the whole transcript, and the response's repeats the content.
      const { request, response, ...reply } = await model.doGenerate({ ...params, abortSignal });
      return { ...reply, response: { id: response?.id, modelId: response?.modelId, timestamp: response?.timestamp } };
    },
    { label: model.modelId, model: model.modelId, usage: ({ usage }) => tokensOf(usage) },
  );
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
          resolve({ stream: parts });
          return record(source.stream, signal, (part) => out.enqueue(part), watch);
        };
        try {
          const { shown, withheld } = await turn.model(ask, {
            label: model.modelId,
            model: model.modelId,
            usage: tokensOfStream,
          });
          for (const part of live ? withheld : [...shown, ...withheld]) out.enqueue(part);
          resolve({ stream: parts });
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
    if (part.type !== "raw") append(withholds ? reply.withheld : reply.shown, part);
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

function tokensOfStream({ withheld }: StreamedReply): TokenUsage | undefined {
  const finish = withheld.find((part) => part.type === "finish");
  return finish && tokensOf(finish.usage);
}

function tokensOf({ inputTokens, outputTokens }: Generated["usage"]): TokenUsage {
  return { inputTokens: inputTokens.total, outputTokens: outputTokens.total };
}
