import { isDeepStrictEqual } from "node:util";
import { type Agent, RunContext, RunState, Usage } from "@openai/agents";
import type { RunData } from "./run-data.ts";

export type State = RunState<unknown, Agent>;
type Json = Record<string, unknown>;

/** The lists in a serialised RunState that grow with each turn. */
const LISTS = ["generatedItems", "modelResponses"] as const;

/** A RunState, rearranged so that what grows is one list, in the order in which it grew. */
export interface Saved {
  originalInput: unknown;
  log: [list: (typeof LISTS)[number], item: unknown][];
  context: Json;
  rest: Json;
}

export function save(state: State, data: RunData, earlier: Saved["log"]): Saved {
  // Only an approval needs this. The SDK would look up its tools and handoffs on the current agent, which may have changed.
  if (state.getInterruptions().length === 0) state._lastProcessedResponse = undefined;
  const { originalInput, generatedItems, modelResponses, ...rest } = serialised(state);
  const lists = { generatedItems, modelResponses } as Record<(typeof LISTS)[number], unknown[]>;
  const kept = { generatedItems: 0, modelResponses: 0 };
  const log: Saved["log"] = [];
  // A handoff's input filter may rewrite the past, and then the log is kept only up to the first change.
  for (const [list, item] of earlier) {
    if (!isDeepStrictEqual(lists[list][kept[list]], item)) break;
    log.push([list, item]);
    kept[list]++;
  }
  for (const list of LISTS) for (const item of lists[list].slice(kept[list])) log.push([list, item]);
  return { originalInput, log, context: data.own, rest };
}

export async function restore(agent: Agent, { originalInput, log, rest }: Saved, data: RunData): Promise<State> {
  const lists = LISTS.map((name) => [name, log.filter(([list]) => list === name).map(([, item]) => item)]);
  const text = JSON.stringify({ ...rest, originalInput, ...Object.fromEntries(lists) });
  const runContext = new RunContext<unknown>(data.context);
  runContext.usage = new Usage(Object(rest.context).usage);
  return RunState.fromStringWithContext(agent, text, runContext);
}

/** Without the context, whose shared fields may be secret or circular, and whose own are stored with their types. */
function serialised(state: State): Json {
  const { context } = state._context;
  state._context.context = {};
  try {
    return JSON.parse(state.toString());
  } finally {
    state._context.context = context;
  }
}
