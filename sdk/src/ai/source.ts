import type { Agent, generateText, Output, streamText, ToolSet } from "ai";
import type { ByRelease } from "./release.ts";

/**
 * A ToolLoopAgent, or the options of `generateText` or `streamText`. After the tools, AI SDK 6 takes the output as a type
 * argument, and 7 takes the runtime context.
 */
export type Source<
  CallOptions,
  Tools extends ToolSet,
  Spec extends Output.Output,
  RuntimeContext extends Record<string, unknown>,
> =
  | ByRelease<Agent<CallOptions, Tools, ByRelease<Spec, RuntimeContext>>, AgentOfSeven<Tools, Spec>>
  | Options<Parameters<typeof generateText<Tools, ByRelease<Spec, RuntimeContext>>>[0], Spec>
  | Options<Parameters<typeof streamText<Tools, ByRelease<Spec, RuntimeContext>>>[0], Spec>;

/** Its type has more arguments than AI SDK 6 would let this file give it. */
type AgentOfSeven<Tools, Spec> = { version: "agent-v1"; tools: Tools } & (
  | { settings: { output?: Spec } }
  | { generate(options: never): unknown }
);

type Options<All, Spec> = ByRelease<
  Omit<All, "prompt" | "messages">,
  Omit<All, "prompt" | "messages" | "output"> & { output?: Spec }
>;
