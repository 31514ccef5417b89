import type { ModelMessage, StepResult, ToolSet } from "ai";
import { textOf, withoutRepeats, withRepeats } from "./repeats.ts";
import { upgradeMessages } from "./upgrade.ts";
import { type Fields, packed, unpacked } from "./values.ts";

export type Step = StepResult<ToolSet>;
type Facts = Pick<Step, "model" | "finishReason" | "rawFinishReason" | "usage">;

/** How much a run stores of its tools' outputs beyond what the model saw, which has to fit in the state too. */
export const UNSEEN_OUTPUT_BYTES = 2 * 2 ** 20;
/** An output up to this size is always stored. */
const SMALL_OUTPUT_BYTES = 1024;

/** One turn, as the state has it. */
export interface TurnRecord extends Facts {
  /** Packed. */
  messages: unknown;
  /** The rest of the step: packed, and without what the messages have. Release 0.1.0 stored none. */
  details?: unknown;
  unseenBytes?: number;
}

export interface PastTurn extends Facts {
  /** What operators added, then the results of the tools that they approved, then the step's own messages. */
  messages: ModelMessage[];
  details?: Fields & { content: Fields[]; response: Fields };
}

export function recordOf(added: ModelMessage[], step: Step, earlier: TurnRecord[]): TurnRecord {
  const { model, finishReason, rawFinishReason, usage, content, response, ...rest } = step;
  // The next turn knows the step's number and its contexts, and the bodies repeat the whole transcript.
  const { stepNumber, request, experimental_context, runtimeContext, toolsContext, ...others } = rest as Fields;
  const { messages: own, body, ...reply } = response;
  const messages = packed([...added, ...own]);
  const details = withoutRepeats(packed({ ...others, content, response: reply }), messages) as Fields;
  const used = earlier.reduce((sum, { unseenBytes = 0 }) => sum + unseenBytes, 0);
  const unseenBytes = leaveOutOutputs([details.content].flat() as Fields[], UNSEEN_OUTPUT_BYTES - used);
  const facts = packed({ model, finishReason, rawFinishReason, usage }) as Facts;
  return { messages, ...facts, details, unseenBytes };
}

/** Removes the outputs for which there is no room, and gives the room that the others take. */
function leaveOutOutputs(parts: Fields[], room: number): number {
  let taken = 0;
  for (const part of parts) {
    const bytes = part.type === "tool-result" ? Buffer.byteLength(textOf(part.output)) : 0;
    if (bytes <= SMALL_OUTPUT_BYTES) continue;
    if (taken + bytes <= room) taken += bytes;
    else delete part.output;
  }
  return taken;
}

export function openRecord({ messages, details, unseenBytes, ...facts }: TurnRecord): PastTurn {
  const turn = unpacked<PastTurn>({ ...facts, messages, details: withRepeats(details, messages) });
  upgradeMessages(turn.messages);
  return turn;
}

export function messagesOf(turns: PastTurn[]): ModelMessage[] {
  return turns.flatMap(({ messages }) => messages);
}

/** Those of these messages that the AI SDK made, and not an operator. */
export function responsesIn(messages: ModelMessage[]): ModelMessage[] {
  const isAnswers = ({ content }: ModelMessage) =>
    partsOf([{ content }]).every(({ type }) => type === "tool-approval-response");
  const [first, ...rest] = messages;
  return (first?.role === "tool" && isAnswers(first) ? rest : messages).filter(({ role }) => role !== "user");
}

/** The tool calls of this turn that wait for a person. AI SDK 7 answers some requests by itself. */
export function approvalsOf(turn: Pick<PastTurn, "messages"> | undefined) {
  const parts = partsOf(turn?.messages ?? []);
  const calls = parts.filter((part) => part.type === "tool-call");
  return parts
    .filter((part) => part.type === "tool-approval-request")
    .filter((request) => !Reflect.get(request, "isAutomatic"))
    .flatMap(({ approvalId, toolCallId }) =>
      calls.filter((call) => call.toolCallId === toolCallId).map((call) => ({ ...call, approvalId })),
    );
}

/**
 * The turns of the loop that is under way. Without Pausepoint, a request for approval ends the AI SDK's loop, and the
 * answers start another.
 */
export function currentLoop(turns: PastTurn[]): PastTurn[] {
  return turns.slice(turns.findLastIndex((turn) => approvalsOf(turn).length > 0) + 1);
}

type Part = Exclude<ModelMessage["content"], string>[number];

export function partsOf(messages: Pick<ModelMessage, "content">[]): Part[] {
  return messages.flatMap(({ content }): Part[] => (typeof content === "string" ? [] : content));
}
