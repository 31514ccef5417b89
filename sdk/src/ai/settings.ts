import type { generateText, ModelMessage, streamText } from "ai";
import { demand } from "../support/checks.ts";
import { shareContexts } from "./contexts.ts";
import { refuseUnsupported } from "./refusals.ts";
import { isSix } from "./release.ts";
import type { Fields } from "./values.ts";

/** The adapter is compiled against AI SDK 6, so this type lacks what only 7 has. */
export type Settings = Omit<
  Parameters<typeof generateText>[0] & Parameters<typeof streamText>[0],
  "prompt" | "messages"
>;

export interface Request {
  prompt?: string | ModelMessage[];
  messages?: ModelMessage[];
  /** For a ToolLoopAgent that has a `callOptionsSchema`. */
  options?: unknown;
}

/** The private members of a ToolLoopAgent. It has no public way to give what it passes to `generateText`. */
interface ToolLoopInternals {
  settings: Settings & Fields;
  prepareCall(request: Request): Promise<Settings & Request>;
  agentHeaders?(call: Settings): Settings["headers"];
}

/** The callbacks that a ToolLoopAgent keeps from `prepareCall`, and passes on by itself. */
const KEPT_BY_SIX = ["onStepFinish"];
const KEPT_BY_SEVEN = [
  ...["onStart", "experimental_onStart", "onStepStart", "experimental_onStepStart"],
  ...["onToolExecutionStart", "onToolExecutionEnd", "onStepEnd", "onStepFinish"],
  ...["onError", "onAbort", "onEnd", "onFinish"],
];

export function acceptSource(source: object): void {
  const ok = typeof source === "object" && source !== null && (isToolLoop(source) || "model" in source);
  demand(ok, "The first argument of fromAiSdk", "a ToolLoopAgent, or options for generateText with a model", source);
  const settings = isToolLoop(source) ? source.settings : (source as Settings);
  refuseUnsupported(settings);
  shareContexts(settings);
}

/** What the source would pass to `generateText` for this request. */
export async function resolveCall(source: object, request: Request): Promise<[Settings, ModelMessage[]]> {
  const { prompt, messages, options, ...settings }: Settings & Request = isToolLoop(source)
    ? await callOf(source, request)
    : { ...(source as Settings), prompt: request.prompt, messages: request.messages };
  refuseUnsupported(settings);
  return [settings, typeof prompt === "string" ? [{ role: "user", content: prompt }] : (prompt ?? messages ?? [])];
}

/** From AI SDK 7 on, a ToolLoopAgent tells its `onError` when `generateText` fails. */
export async function reportFailure(source: object, error: unknown): Promise<void> {
  if (isSix() || !isToolLoop(source)) return;
  // The AI SDK ignores what a callback throws.
  await Promise.allSettled([(async () => source.settings.onError?.({ error }))()]);
}

async function callOf(agent: ToolLoopInternals, request: Request): Promise<Settings & Request> {
  const call = await agent.prepareCall(request);
  const kept = (isSix() ? KEPT_BY_SIX : KEPT_BY_SEVEN).map((name) => [name, agent.settings[name]]);
  return { ...call, ...Object.fromEntries(kept), headers: agent.agentHeaders?.(call) ?? call.headers };
}

function isToolLoop(source: object): source is ToolLoopInternals {
  return "settings" in source && "prepareCall" in source && typeof source.prepareCall === "function";
}
