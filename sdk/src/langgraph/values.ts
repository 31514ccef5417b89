import { BaseMessage } from "@langchain/core/messages";
import { Command, type CommandParams, MemorySaver } from "@langchain/langgraph";
import { storable } from "../adapter/storable.ts";

/** A message's fields. LangChain accepts it wherever it accepts a message. */
export interface PlainMessage {
  type: string;
  content: BaseMessage["content"];
  /** The text of its content, whatever form the provider gave that. */
  text: string;
  [field: string]: unknown;
}

const WRAPPERS = ["$message", "$command", "$question", "$plain"];
const { serde } = new MemorySaver();

/** In LangGraph's own format, but parsed, so that the inspector can show it and `secrets` can hide parts of it. */
export async function dump(value: unknown): Promise<unknown> {
  const [, bytes] = await serde.dumpsTyped([value]);
  return JSON.parse(new TextDecoder().decode(bytes))[0];
}

export async function load<Value>(dumped: unknown): Promise<Value> {
  return (await serde.loadsTyped("json", JSON.stringify([dumped])))[0];
}

/**
 * A plain result stays as it is, so that one given by an operator or by `reconcile` needs no wrapping. One that looks
 * wrapped is escaped: a tool may return JSON from anywhere, and that must never become a Command.
 */
export async function dumpResult(result: unknown): Promise<unknown> {
  if (Array.isArray(result)) return Promise.all(result.map(dumpResult));
  if (result instanceof BaseMessage) return { $message: await dump(result) };
  if (result instanceof Command) {
    const { update, goto, graph, resume } = result;
    return { $command: await dump({ update, goto, graph, resume }) };
  }
  const plain = storable(result);
  return WRAPPERS.some((name) => name in Object(plain)) ? { $plain: plain } : plain;
}

export async function loadResult(stored: unknown): Promise<unknown> {
  if (Array.isArray(stored)) return Promise.all(stored.map(loadResult));
  const { $message, $command, $plain = stored } = Object(stored);
  if ($command) return new Command(await load<CommandParams>($command));
  return $message ? load($message) : $plain;
}

/** For whoever reads the run's result, who may not have LangChain. */
export function withPlainMessages(value: unknown): unknown {
  if (BaseMessage.isInstance(value)) return { ...value.toDict().data, type: value.type, text: value.text };
  if (Array.isArray(value)) return value.map(withPlainMessages);
  if (Object(value).constructor !== Object || value == null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withPlainMessages(field)]));
}
