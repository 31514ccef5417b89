/**
 * LangGraph's values in a form that Pausepoint can encode. LangGraph's own serialiser is not used to write them, because
 * it turns a Date into text, drops what it does not know, and throws on a BigInt.
 */
import { Document } from "@langchain/core/documents";
import { Serializable } from "@langchain/core/load/serializable";
import {
  AIMessage,
  AIMessageChunk,
  BaseMessage,
  ChatMessage,
  ChatMessageChunk,
  FunctionMessage,
  FunctionMessageChunk,
  HumanMessage,
  HumanMessageChunk,
  RemoveMessage,
  SystemMessage,
  SystemMessageChunk,
  ToolMessage,
  ToolMessageChunk,
} from "@langchain/core/messages";
import { Command, type CommandParams, MemorySaver, Send } from "@langchain/langgraph";
import { decodeFailure, encodeFailure } from "../execution/failure.ts";

/** A message's fields. LangChain accepts it wherever it accepts a message. */
export interface PlainMessage {
  type: string;
  content: BaseMessage["content"];
  /** The text of its content, whatever form the provider gave that. */
  text: string;
  [field: string]: unknown;
}

type Fields = Record<string, unknown>;

const MESSAGES: Record<string, new (fields: never) => BaseMessage> = {
  AIMessage,
  AIMessageChunk,
  ChatMessage,
  ChatMessageChunk,
  FunctionMessage,
  FunctionMessageChunk,
  HumanMessage,
  HumanMessageChunk,
  RemoveMessage,
  SystemMessage,
  SystemMessageChunk,
  ToolMessage,
  ToolMessageChunk,
};
/** An object with one of these keys is not taken literally. `lc` marks what LangGraph's serialiser wrote. */
const MARKS = ["$class", "lc"];
const { serde } = new MemorySaver();

/** Stands in for a reference to an enclosing object, and names the fault if it gets as far as the run's state. */
class CircularReference {
  readonly #target: unknown;

  constructor(target: unknown) {
    this.#target = target;
  }

  get target(): unknown {
    return this.#target;
  }

  toJSON(): string {
    return "[Circular]";
  }
}

/**
 * A copy in which each object of a known class is `{ $class, value }`. An instance of any other class is left as it is:
 * that serves within a step, and a checkpoint refuses it by its path.
 */
export function dump(value: unknown, ancestors: unknown[] = []): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (ancestors.includes(value)) return new CircularReference(value);
  const path = [...ancestors, value];
  const inner = (part: unknown) => dump(part, path);
  if (Array.isArray(value)) return value.map(inner);
  if (isPlain(value)) {
    const fields = Object.fromEntries(Object.entries(value).map(([name, field]) => [name, inner(field)]));
    return MARKS.some((mark) => mark in value) ? { $class: "Object", value: fields } : fields;
  }
  if (value.constructor === Set) return new Set(Array.from(value as Set<unknown>, inner));
  if (value.constructor === Map) return new Map(inner([...(value as Map<unknown, unknown>)]) as [unknown, unknown][]);
  const [$class, content] = describe(value) ?? [];
  if ($class) return $class === "Object" ? inner(content) : { $class, value: inner(content) };
  return value instanceof Serializable && value.lc_serializable ? JSON.parse(JSON.stringify(value)) : value;
}

function describe(value: object): [string, unknown] | undefined {
  if (value instanceof BaseMessage && Object.hasOwn(MESSAGES, String(value.lc_id.at(-1)))) {
    return [String(value.lc_id.at(-1)), fieldsOf(value)];
  }
  if (value instanceof Command) {
    const { update, goto, graph, resume } = value;
    return ["Command", { update, goto, graph, resume }];
  }
  if (value instanceof Send) return ["Send", { node: value.node, args: value.args, timeout: value.timeout }];
  if (value.constructor === Document) return ["Document", { ...(value as Document) }];
  if (value.constructor === URL) return ["URL", String(value)];
  if (value instanceof RegExp) return ["RegExp", { source: value.source, flags: value.flags }];
  if (value instanceof Error) return ["Error", encodeFailure(value)];
  // LangGraph knows these by their fields.
  if (["DeltaSnapshot", "Overwrite"].includes(Reflect.get(value, "lg_name"))) return ["Object", { ...value }];
  return undefined;
}

/** A message's own `toJSON` would turn a Date in it into `{}`. */
function fieldsOf(message: BaseMessage): Fields {
  const fields = Object.entries(message).filter(([name, field]) => !name.startsWith("lc_") && field !== undefined);
  return Object.fromEntries(fields);
}

/** Also reads what LangGraph's serialiser wrote, which is how release 0.1.0 stored everything. */
export async function load<Value>(dumped: unknown): Promise<Value> {
  return (await rebuild(dumped)) as Value;
}

async function rebuild(dumped: unknown): Promise<unknown> {
  if (typeof dumped !== "object" || dumped === null) return dumped;
  if (dumped instanceof CircularReference) return dumped.target;
  if (Array.isArray(dumped)) return Promise.all(dumped.map(rebuild));
  if (dumped.constructor === Set) return new Set(await load<unknown[]>([...(dumped as Set<unknown>)]));
  if (dumped.constructor === Map) return new Map(await load<[unknown, unknown][]>([...(dumped as Map<0, 0>)]));
  if (!isPlain(dumped)) return dumped;
  if ("lc" in dumped) return (await serde.loadsTyped("json", JSON.stringify([dumped])))[0];
  const { $class, value } = dumped;
  if (typeof $class !== "string") return rebuildFields(dumped);
  return $class === "Object" ? rebuildFields(value as Fields) : construct($class, await rebuild(value));
}

async function rebuildFields(fields: Fields): Promise<Fields> {
  const values = await Promise.all(Object.values(fields).map(rebuild));
  return Object.fromEntries(Object.keys(fields).map((name, index) => [name, values[index]]));
}

function construct($class: string, value: unknown): unknown {
  const fields = Object(value);
  switch ($class) {
    case "Command":
      return new Command(fields as CommandParams);
    case "Send":
      return new Send(fields.node, fields.args, { timeout: fields.timeout });
    case "Document":
      return Object.assign(new Document(fields), fields);
    case "URL":
      return new URL(String(value));
    case "RegExp":
      return new RegExp(fields.source, fields.flags);
    case "Error":
      return decodeFailure(String(value));
  }
  const Message = Object.hasOwn(MESSAGES, $class) && MESSAGES[$class];
  if (!Message) throw new Error(`A stored value is a ${$class}, which this release cannot rebuild`);
  const { type, ...given } = fields;
  // A constructor works some fields out from others, and they may have been changed since.
  return Object.assign(new Message(given as never), fields);
}

export function isPlain(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** For whoever reads the run's result, who may not have LangChain. */
export function withPlainMessages(value: unknown): unknown {
  if (BaseMessage.isInstance(value)) return { ...fieldsOf(value), type: value.type, text: value.text };
  if (Array.isArray(value)) return value.map(withPlainMessages);
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withPlainMessages(field)]));
}
