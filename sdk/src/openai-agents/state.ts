import { type Agent, RunContext, RunState, type Usage } from "@openai/agents";
import { type LogItem, moveToLog, withLog } from "./log.ts";
import { RunUsage } from "./nested-run.ts";
import { withoutReferences, withReferences } from "./repeated-text.ts";
import type { RunData } from "./run-data.ts";

export type State = RunState<unknown, Agent>;

/** What grows with each turn in a serialised RunState. */
const GROWING = [
  "originalInput.*",
  "modelResponses.*",
  "generatedItems.*",
  "completedToolInvocations.*.invocations.*",
  "completedToolInvocationEvidence.*.invocations.*",
  "context.usage.*.*",
];

export interface Saved {
  log: LogItem[];
  /** The RunState, less what is in the log. */
  rest: object;
  /** Kept apart, because JSON would lose its Dates and Maps, and its shared fields may be secret or circular. */
  context: Record<string, unknown>;
  /** Not set by release 0.1.0. */
  hasReferences?: true;
}

export function save(state: State, data: RunData, earlier: LogItem[]): Saved {
  // Only an approval needs this. The SDK would look up its tools and handoffs on the current agent, which may be another.
  if (state.getInterruptions().length === 0) state._lastProcessedResponse = undefined;
  state._context.context = {};
  const { originalInput, generatedItems, ...others } = JSON.parse(state.toString());
  // These two come first, so that a text keeps its place from one turn to the next.
  const rest = withReferences({ originalInput, generatedItems, ...others });
  // A tool that timed out may still be running.
  state._context.context = data.context;
  return { log: moveToLog(rest, GROWING, earlier), rest, context: data.own, hasReferences: true };
}

export function load(agent: Agent, { log, rest, hasReferences }: Saved, data: RunData): Promise<State> {
  const stored = withLog(rest, log);
  const whole = (hasReferences ? withoutReferences(stored) : stored) as { context: { usage: Usage } };
  return RunState.fromStringWithContext(agent, JSON.stringify(whole), runContextOf(data, whole.context.usage));
}

export function runContextOf(data: RunData, usage?: Usage): RunContext<unknown> {
  return Object.assign(new RunContext<unknown>(data.context), { usage: new RunUsage(usage) });
}
