import type { generateText, ModelMessage, streamText } from "ai";
import { demand } from "../support/checks.ts";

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

/** The private members of a ToolLoopAgent. It has no public way to give its model. */
interface ToolLoopInternals {
  settings: Settings;
  prepareCall(request: Request): Promise<Settings & Request>;
}

export function checkSource(source: object): void {
  const ok = typeof source === "object" && source !== null && (isToolLoop(source) || "model" in source);
  demand(ok, "The first argument of fromAiSdk", "a ToolLoopAgent, or options for generateText with a model", source);
}

/** What the source would pass to `generateText` for this request. */
export async function resolveCall(source: object, request: Request): Promise<[Settings, ModelMessage[]]> {
  const { prompt, messages, options, ...settings }: Settings & Request = isToolLoop(source)
    ? { ...(await source.prepareCall(request)), onStepFinish: source.settings.onStepFinish }
    : { ...(source as Settings), prompt: request.prompt, messages: request.messages };
  return [settings, typeof prompt === "string" ? [{ role: "user", content: prompt }] : (prompt ?? messages ?? [])];
}

function isToolLoop(source: object): source is ToolLoopInternals {
  return "settings" in source && "prepareCall" in source && typeof source.prepareCall === "function";
}
