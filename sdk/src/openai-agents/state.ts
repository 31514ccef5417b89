import { type Agent, RunContext, RunState, Usage } from "@openai/agents";
import { type LogItem, moveToLog, withLog } from "./log.ts";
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
}

export function save(state: State, data: RunData, earlier: LogItem[]): Saved {
  // Only an approval needs this. The SDK would look up its tools and handoffs on the current agent, which may be another.
  if (state.getInterruptions().length === 0) state._lastProcessedResponse = undefined;
  state._context.context = {};
  const rest = JSON.parse(state.toString());
  // A tool that timed out may still be running.
  state._context.context = data.context;
  return { log: moveToLog(rest, GROWING, earlier), rest, context: data.own };
}

export function load(agent: Agent, { log, rest }: Saved, data: RunData): Promise<State> {
  const whole = withLog(rest, log) as { context: { usage: Usage } };
  const runContext = new RunContext<unknown>(data.context);
  runContext.usage = new Usage(whole.context.usage);
  return RunState.fromStringWithContext(agent, JSON.stringify(whole), runContext);
}
