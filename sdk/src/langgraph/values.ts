import { BaseMessage } from "@langchain/core/messages";
import { Command, type CommandParams, isCommand, MemorySaver } from "@langchain/langgraph";
import { canEncode } from "../adapter/storable.ts";

/** A message's fields. LangChain accepts it wherever it accepts a message. */
export interface PlainMessage {
  type: string;
  content: BaseMessage["content"];
  /** The text of its content, whatever form the provider gave that. */
  text: string;
  [field: string]: unknown;
}

const { serde } = new MemorySaver();

/** In LangGraph's own format, but parsed, so that the inspector can show it and `secrets` can hide parts of it. */
export async function dump(value: unknown): Promise<unknown> {
  const [, bytes] = await serde.dumpsTyped([value]);
  return JSON.parse(new TextDecoder().decode(bytes))[0];
}

export async function load<Value>(dumped: unknown): Promise<Value> {
  return (await serde.loadsTyped("json", JSON.stringify([dumped])))[0];
}

/** A plain result stays as it is, so that one given by an operator or by `reconcile` needs no wrapping. */
export async function dumpResult(result: unknown): Promise<unknown> {
  if (canEncode(result)) return result;
  if (Array.isArray(result)) return Promise.all(result.map(dumpResult));
  if (!isCommand(result)) return { $langchain: await dump(result) };
  const { update, goto, graph, resume } = result;
  return { $command: await dump({ update, goto, graph, resume }) };
}

export async function loadResult(stored: unknown): Promise<unknown> {
  if (Array.isArray(stored)) return Promise.all(stored.map(loadResult));
  const { $langchain, $command } = Object(stored);
  if ($command) return new Command(await load<CommandParams>($command));
  return $langchain === undefined ? stored : load($langchain);
}

/** For whoever reads the run's result, who may not have LangChain. */
export function withPlainMessages(value: unknown): unknown {
  if (BaseMessage.isInstance(value)) return { ...value.toDict().data, type: value.type, text: value.text };
  if (Array.isArray(value)) return value.map(withPlainMessages);
  if (Object(value).constructor !== Object || value == null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, withPlainMessages(field)]));
}
