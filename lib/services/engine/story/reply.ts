/**
 * Finds what a model said in the result of its call. It knows what the AI SDK, OpenAI Agents and LangGraph adapters
 * journal, the replies of OpenAI, Anthropic and Gemini, whole or as `pausableFetch` stores them, and `{ text }`.
 */
import type { StoryOperation } from "@/lib/contract/engine/story";
import { documentsInBody } from "./response-body";

type Reply = NonNullable<StoryOperation["reply"]>;

const MOST_CHARACTERS = 2000;
const MOST_TOOLS = 20;
const LONGEST_TOOL_NAME = 100;
const DEEPEST = 12;

const toolCallTypes = ["tool-call", "tool_call", "tool_use", "function_call", "function"];
const textDeltaTypes = ["text-delta", "response.output_text.delta"];
/** Reasoning, tools' input and output, and the events of a stream that repeat its deltas in full. */
const unsaid = /reasoning|thinking|^tool|^input_json|^response\./;
/** The fields that lead to a reply's parts, in the order in which they are read. */
const containers = [
  ...["reply", "generations", "choices", "candidates", "message", "kwargs", "shown", "withheld"],
  ...["output", "content", "content_block", "parts", "delta", "tool_calls"],
];

/** Give it a value that has been masked. Undefined if the value has neither text nor a request for a tool. */
export function replyIn(result: unknown): Reply | undefined {
  const reply: Reply = { text: "", tools: [] };
  collect(documentsInBody(result) ?? result, reply, 0);
  const text = reply.text.trim();
  if (text === "" && reply.tools.length === 0) return undefined;
  return {
    text: text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text,
    tools: [...new Set(reply.tools)].slice(0, MOST_TOOLS),
  };
}

function collect(value: unknown, reply: Reply, depth: number): void {
  if (typeof value === "string") reply.text += value;
  if (typeof value !== "object" || value === null || depth > DEEPEST) return;
  for (const part of Array.isArray(value) ? value : partsOf(value as Record<string, unknown>, reply))
    collect(part, reply, depth + 1);
}

function partsOf(fields: Record<string, unknown>, reply: Reply): unknown[] {
  const type = typeof fields.type === "string" ? fields.type : "";
  if (toolCallTypes.includes(type) || "functionCall" in fields || ("args" in fields && "name" in fields)) {
    const name = fields.toolName ?? fields.name ?? Object(fields.function ?? fields.functionCall).name;
    if (typeof name === "string") reply.tools.push(name.slice(0, LONGEST_TOOL_NAME));
    return [];
  }
  if (textDeltaTypes.includes(type)) return [fields.delta];
  if (type === "response.output_item.added") return [fields.item];
  if (unsaid.test(type) || fields.thought === true) return [];
  if ("$class" in fields) return [fields.value];
  // A LangChain generation has its text twice, and its message also has the requests for tools.
  if (typeof fields.text === "string" && !("message" in fields)) return [fields.text];
  return containers.map((name) => fields[name]);
}
