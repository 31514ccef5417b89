import type { FinishReason, ModelMessage, Output, TextStreamPart, ToolApprovalResponse, ToolSet } from "ai";
import * as ai from "ai";
import { type AdapterOptions, defineAdapted } from "../adapter/options.ts";
import type { Turn } from "../adapter/turn.ts";
import { checkVersion } from "../adapter/versions.ts";
import type { Agent } from "../agent/types.ts";
import { checkFunction, checkObject, demand } from "../support/checks.ts";
import { ChatEmitter, type ChatOptions, checkChatOptions } from "./chat-emitter.ts";
import { type Carried, OneStep } from "./one-step.ts";
import { type ByRelease, majorVersion } from "./release.ts";
import { acceptSource, type Request, reportFailure, resolveCall, type Settings } from "./settings.ts";
import type { Source } from "./source.ts";
import { approvalsOf, messagesOf, openRecord, type PastTurn, recordOf, type TurnRecord } from "./transcript.ts";
import { totalUsage } from "./usage.ts";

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

/** For an agent with no output, TypeScript infers `never` under AI SDK 6, and any output at all under 7. */
type ValueOf<Spec> = [Spec] extends [never]
  ? unknown
  : Spec extends Output.Output<infer Value>
    ? ByRelease<Value, unknown extends Value ? unknown : Value>
    : unknown;

interface State {
  request: Request;
  turns: TurnRecord[];
  carried?: Carried;
}

/** Makes a Pausepoint agent of a ToolLoopAgent, or of the options that you pass to `generateText` or `streamText`. */
export function fromAiSdk<
  CallOptions = never,
  Tools extends ToolSet = ToolSet,
  Spec extends Output.Output = never,
  Result = AiSdkOutcome<ValueOf<Spec>>,
  RuntimeContext extends Record<string, unknown> = Record<string, unknown>,
>(
  source: Source<CallOptions, Tools, Spec, RuntimeContext>,
  options: AiSdkOptions<ValueOf<Spec>, Result>,
): Agent<AiSdkInput, unknown, Result> {
  // The check on import cannot see inside a bundle.
  checkVersion("ai", `${majorVersion()}.x`);
  acceptSource(source);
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

    async takeTurn({ request, turns: records, carried }, turn) {
      const turns = records.map(openRecord);
      const added = await takeOperatorInput(turns.at(-1), turn);
      const [own, opening] = await resolveCall(source, request);
      const emitter = chatOptions && new ChatEmitter(turn.ctx, chatOptions, own);
      const oneStep = new OneStep(own, { opening, turns, added, carried }, turn, emitter?.emitPart);
      const call = oneStep.settings;
      const result = await (stream || emitter
        ? streamed(call, stream || true, turn, emitter)
        : generated(call, source));
      const { step } = oneStep;
      const record = recordOf([...added, ...oneStep.approvedResults], step, records);
      const next = { request, turns: [...records, record] };
      if (approvalsOf(step.response).length > 0) return { next };
      if (await oneStep.goesOn()) return { next: { ...next, carried: oneStep.carried } };

      const { text, finishReason } = step;
      const hasOutput = call.output && (finishReason === "stop" || (finishReason !== "tool-calls" && text !== ""));
      const output = (hasOutput ? await result.output : undefined) as ValueOf<Spec> | undefined;
      const { inputTokens = 0, outputTokens = 0, totalTokens = 0 } = totalUsage(next.turns);
      const usage = { inputTokens, outputTokens, totalTokens };
      return { outcome: { text, output, finishReason, messages: messagesOf(next.turns.map(openRecord)), usage } };
    },
  });
}

/**
 * The messages that operators add before this turn. If tool calls are waiting for approval, these are only the answers,
 * because the AI SDK needs those to come last. Otherwise they are the messages in the inbox.
 */
async function takeOperatorInput(last: PastTurn | undefined, turn: Turn): Promise<ModelMessage[]> {
  const content: ToolApprovalResponse[] = [];
  for (const { approvalId, toolName, toolCallId, providerExecuted } of approvalsOf(last)) {
    const decision = await turn.approval(toolName, toolCallId);
    content.push({ type: "tool-approval-response", approvalId, providerExecuted, ...decision });
  }
  if (content.length > 0) return [{ role: "tool", content }];
  return (await turn.messages()).map(({ text }) => ({ role: "user", content: text }));
}

type Call = Settings & { messages: ModelMessage[] };

async function generated(call: Call, source: object) {
  try {
    return await ai.generateText(call);
  } catch (error) {
    await reportFailure(source, error);
    throw error;
  }
}

async function streamed(call: Call, onPart: true | OnStreamPart, turn: Turn, emitter?: ChatEmitter) {
  // Without an `onError` the SDK prints the error, which the step is about to throw.
  const result = ai.streamText({ ...call, onError: call.onError ?? (() => {}) });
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
