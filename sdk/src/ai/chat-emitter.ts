/**
 * The worker's half of the bridge to `useChat`: it emits one turn as UI message chunks.
 *
 * The AI SDK makes such chunks itself, but after the model's parts have passed through its streams, and so outside the
 * model's call. There they could not be retracted with the call, and a replay would cut them differently. So the
 * chunks that arrive piece by piece are made here, inside the call, and the others are taken from the SDK.
 */
import type { ToolSet, UIMessage, UIMessageChunk, UIMessageStreamOptions } from "ai";
import { refusal } from "../adapter/refusal.ts";
import type { StepContext } from "../agent/context.ts";
import { checkFunction, checkOptionNames, demand } from "../support/checks.ts";
import { storable } from "../support/storable.ts";
import type { Part as ModelPart } from "./model.ts";

/** These mean what they do for the AI SDK's `toUIMessageStream`. */
export type ChatOptions = Pick<UIMessageStreamOptions<UIMessage>, "sendReasoning" | "sendSources" | "onError">;

interface StreamedTurn {
  toUIMessageStream(options: UIMessageStreamOptions<UIMessage>): AsyncIterable<UIMessageChunk>;
}

/** The model's call emits these. An error or an abort fails the step, which may yet be tried again. */
const notFromSdk = /^(text-.*|reasoning-(start|delta|end)|tool-input-(start|delta)|start|start-step|error|abort)$/;

export function checkChatOptions(chat: boolean | ChatOptions): ChatOptions | undefined {
  if (typeof chat === "boolean") return chat ? {} : undefined;
  checkOptionNames("chat", chat, ["sendReasoning", "sendSources", "onError"]);
  for (const flag of ["sendReasoning", "sendSources"] as const)
    demand([undefined, true, false].includes(chat[flag]), `chat.${flag}`, "true or false", chat[flag]);
  if (chat.onError !== undefined) checkFunction("chat.onError", chat.onError);
  return chat;
}

export class ChatEmitter {
  readonly #ctx: StepContext;
  readonly #options: ChatOptions;
  readonly #tools: ToolSet;
  readonly #begunCalls = new Set<string>();
  #hasBegun = false;

  constructor(ctx: StepContext, options: ChatOptions, settings: { tools?: ToolSet }) {
    // A transform could be hiding words from the reader, and a retry within the stream would say them twice.
    const unfit = ["experimental_transform", "streamRetries"].find((name) => Reflect.get(settings, name));
    if (unfit) {
      const instead = unfit === "streamRetries" ? "the agent's `retry`" : "a middleware of `wrapLanguageModel`";
      throw refusal(`\`chat\` cannot be used with \`${unfit}\`. Use ${instead}`);
    }
    this.#ctx = ctx;
    this.#options = options;
    this.#tools = settings.tools ?? {};
  }

  /** Call it inside the model's call, with each part as it arrives. */
  readonly emitPart = (part: ModelPart): void => {
    if (!this.#hasBegun) this.#ctx.emit({ type: "start-step" });
    this.#hasBegun = true;
    const chunk = this.#chunkOf(part);
    if (chunk) this.#ctx.emit(chunk);
  };

  /** Emits the tools' calls and results, and what else the SDK has to say of the turn. */
  async emitRest(turn: StreamedTurn): Promise<void> {
    // A file, a source or the result of a provider's tool may be known before the reply is journalled, but may be emitted
    // only once that can no longer fail.
    const waiting: UIMessageChunk[] = [];
    for await (const given of turn.toUIMessageStream(this.#options)) {
      if (given.type === "error" || given.type === "abort") return;
      if (notFromSdk.test(given.type)) continue;
      // A tool's input or output may hold a URL, or an instance of another class. The page gets its JSON form in any case.
      const chunk = storable(given);
      const isProvidersResult = chunk.type.startsWith("tool-output-") && Reflect.get(chunk, "providerExecuted");
      if (chunk.type === "finish-step") for (const earlier of waiting.splice(0)) this.#ctx.emit(earlier);
      if (/^(tool-|finish)/.test(chunk.type) && !isProvidersResult) this.#ctx.emit(chunk);
      else waiting.push(chunk);
    }
  }

  #chunkOf(part: ModelPart): UIMessageChunk | undefined {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        return part;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        return this.#options.sendReasoning === false ? undefined : part;
      case "tool-input-start":
        return this.#begin(part.id, part);
      case "tool-input-delta":
        return { type: "tool-input-delta", toolCallId: part.id, inputTextDelta: part.delta };
      // Some providers announce no call. This keeps its place among the text.
      case "tool-call":
        return this.#begunCalls.has(part.toolCallId) ? undefined : this.#begin(part.toolCallId, part);
      default:
        return undefined;
    }
  }

  #begin(toolCallId: string, call: Extract<ModelPart, { type: "tool-input-start" | "tool-call" }>): UIMessageChunk {
    this.#begunCalls.add(toolCallId);
    const { toolName, providerExecuted } = call;
    const tool = this.#tools[toolName];
    const dynamic = tool ? tool.type === "dynamic" : call.dynamic;
    return {
      type: "tool-input-start",
      toolCallId,
      toolName,
      ...(providerExecuted !== undefined && { providerExecuted }),
      ...(dynamic && { dynamic }),
      ...(tool?.title !== undefined && { title: tool.title }),
    };
  }
}
