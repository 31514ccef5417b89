import {
  type Agent as AiSdkAgent,
  type FinishReason,
  generateText,
  type ModelMessage,
  type Output,
  streamText,
  type TextStreamPart,
  type ToolApprovalResponse,
  type ToolSet,
} from "ai";
import { type AdapterOptions, defineAdapted } from "../adapter/options.ts";
import type { Turn } from "../adapter/turn.ts";
import type { Agent } from "../agent/types.ts";
import { checkFunction, checkObject, demand } from "../support/checks.ts";
import { ChatEmitter, type ChatOptions, checkChatOptions } from "./chat/emit.ts";
import { OneStep } from "./one-step.ts";
import { checkSource, type Request, resolveCall, type Settings } from "./settings.ts";
import { approvalsOf, messagesOf, recordOf, type Step, stepOf, type TurnRecord, totalUsage } from "./transcript.ts";

export type AiSdkInput = string | Request;

export interface AiSdkOutcome<Value = unknown> {
  text: string;
  /** What the `output` setting parsed, if there is one and the model gave an answer. */
  output: Value | undefined;
  finishReason: FinishReason;
  /** All that followed the input. */
  messages: ModelMessage[];
  usage: { inputTokens: number; outputTokens: number; totalTokens: number };
}

type OnStreamPart = (part: TextStreamPart<ToolSet>, run: { runId: string }) => unknown;

export interface AiSdkOptions<Value = unknown, Result = AiSdkOutcome<Value>>
  extends AdapterOptions<AiSdkInput, AiSdkOutcome<Value>, Result> {
  /** Uses `streamText` in place of `generateText`. A function is also given each part of the stream. */
  stream?: boolean | OnStreamPart;
  /** Streams, and emits the answer as UI message chunks, for `startChat` to send to `useChat`. */
  chat?: boolean | ChatOptions;
}

type ValueOf<Spec> = [Spec] extends [never] ? unknown : Spec extends Output.Output<infer Value> ? Value : unknown;
type Source<CallOptions, Tools extends ToolSet, Spec extends Output.Output> =
  | AiSdkAgent<CallOptions, Tools, Spec>
  | Omit<Parameters<typeof generateText<Tools, Spec>>[0], "prompt" | "messages">
  | Omit<Parameters<typeof streamText<Tools, Spec>>[0], "prompt" | "messages">;

interface State {
  request: Request;
  turns: TurnRecord[];
}

/** Makes a Pausepoint agent of a ToolLoopAgent, or of the options that you pass to `generateText` or `streamText`. */
export function fromAiSdk<
  CallOptions = never,
  Tools extends ToolSet = ToolSet,
  Spec extends Output.Output = never,
  Result = AiSdkOutcome<ValueOf<Spec>>,
>(
  source: Source<CallOptions, Tools, Spec>,
  options: AiSdkOptions<ValueOf<Spec>, Result>,
): Agent<AiSdkInput, unknown, Result> {
  checkSource(source);
  checkObject("The options of fromAiSdk", options);
  const { stream = false, chat = false, ...common } = options;
  const chatOptions = checkChatOptions(chat);
  if (typeof stream !== "boolean") checkFunction("stream", stream);

  return defineAdapted<AiSdkInput, State, AiSdkOutcome<ValueOf<Spec>>, Result>(common, {
    init(input) {
      const request = typeof input === "string" ? { prompt: input } : input;
      const isValid = typeof request?.prompt === "string" || Array.isArray(request?.prompt ?? request?.messages);
      demand(isValid, "The input", "a prompt, { prompt } or { messages }", input);
      return { request, turns: [] };
    },

    async takeTurn({ request, turns }, turn) {
      const added = await takeOperatorInput(turns.at(-1), turn);
      const [own, opening] = await resolveCall(source, request);
      const emitter = chatOptions && new ChatEmitter(turn.ctx, chatOptions, own);
      const oneStep = new OneStep(own, turns.map(stepOf), turn, emitter?.emitPart);
      const call = { ...oneStep.settings, messages: [...opening, ...messagesOf(turns), ...added] };
      const result = stream || emitter ? await streamed(call, stream || true, turn, emitter) : await generateText(call);
      const step = (await result.steps)[0] as Step;
      const all = [...turns, recordOf(added, step)];
      if (oneStep.goesOn || approvalsOf(all.at(-1)).length > 0) return { next: { request, turns: all } };

      const { text, finishReason } = step;
      const hasOutput = call.output && (finishReason === "stop" || (finishReason !== "tool-calls" && text !== ""));
      const output = (hasOutput ? await result.output : undefined) as ValueOf<Spec> | undefined;
      return { outcome: { text, output, finishReason, messages: messagesOf(all), usage: totalUsage(all) } };
    },
  });
}

/**
 * The messages that operators add before this turn. If tool calls are waiting for approval, these are only the answers,
 * because the AI SDK needs those to come last. Otherwise they are the messages in the inbox.
 */
async function takeOperatorInput(last: TurnRecord | undefined, turn: Turn): Promise<ModelMessage[]> {
  const content: ToolApprovalResponse[] = [];
  for (const { approvalId, toolName, toolCallId, providerExecuted } of approvalsOf(last)) {
    const decision = await turn.approval(toolName, toolCallId);
    content.push({ type: "tool-approval-response", approvalId, providerExecuted, ...decision });
  }
  if (content.length > 0) return [{ role: "tool", content }];
  return (await turn.messages()).map(({ text }) => ({ role: "user", content: text }));
}

async function streamed(
  call: Settings & { messages: ModelMessage[] },
  onPart: true | OnStreamPart,
  turn: Turn,
  emitter?: ChatEmitter,
) {
  // Without an `onError` the SDK prints the error, which the step is about to throw.
  const result = streamText({ onError() {}, ...call });
  const emitted = emitter?.emitRest(result);
  // If the loop throws, that is the step's error, and nothing awaits this.
  emitted?.catch(() => {});
  for await (const part of result.fullStream) {
    if (onPart !== true) await onPart(part, { runId: turn.ctx.runId });
    if (part.type === "error") throw part.error;
    if (part.type === "abort") throw new Error(`The stream was aborted: ${part.reason ?? "no reason was given"}`);
  }
  await emitted;
  return result;
}
