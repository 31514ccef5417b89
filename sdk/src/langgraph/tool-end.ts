import { Command, type CommandParams } from "@langchain/langgraph";
import { dump, isPlain, load } from "./values.ts";

/** A question that a tool has asked. `id` is set if it comes from a graph inside the tool. */
export interface ToolQuestion {
  question: string;
  id?: string | undefined;
}

export interface Interruption {
  questions: ToolQuestion[];
  /** The checkpoints of the graphs inside the tool, from which its next run resumes them. */
  graphs?: unknown;
}

/** `command` is what a graph inside the tool sent to its parent. */
type Finish = { result: unknown } | { command: Command };

/** How one run of a tool's function ended, other than with an error. */
export type ToolEnd = Finish | Interruption;

/**
 * An object is always wrapped: a tool may return JSON from anywhere, and that must never become a Command. A result that
 * an operator or `reconcile` gives needs no wrapping.
 */
export function dumpEnd(end: ToolEnd): unknown {
  if ("command" in end) return { $parentCommand: dump(end.command) };
  if ("questions" in end) return { $interrupted: end };
  const isBare = typeof end.result !== "object" || end.result === null;
  return isBare ? end.result : { $dumped: dump(end.result) };
}

/** Release 0.1.0 wrote `$question`. */
export function interruptionIn(stored: unknown): Interruption | undefined {
  const { $interrupted, $question } = Object(stored);
  return $question === undefined ? $interrupted : { questions: [{ question: $question }] };
}

export async function loadEnd(stored: unknown): Promise<Finish> {
  const { $parentCommand } = Object(stored);
  return $parentCommand ? { command: await load($parentCommand) } : { result: await loadResult(stored) };
}

/** Release 0.1.0 wrote `$message`, `$command` and `$plain`, also as the items of a list. */
async function loadResult(stored: unknown): Promise<unknown> {
  if (Array.isArray(stored)) return Promise.all(stored.map(loadResult));
  if (!isPlain(stored)) return stored;
  const { $dumped, $message = $dumped, $command, $plain = stored } = stored;
  if ($command) return new Command(await load<CommandParams>($command));
  return $message ? load($message) : $plain;
}
