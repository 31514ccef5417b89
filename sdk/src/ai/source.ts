import type { Agent, generateText, LanguageModel, Output, streamText, ToolSet } from "ai";
import type { ByRelease } from "./release.ts";

type Context = Record<string, unknown>;

/** A ToolLoopAgent, or the options of `generateText` or `streamText`. */
export type Source<
  CallOptions,
  Tools extends ToolSet,
  Spec extends Output.Output,
  RuntimeContext extends Context,
> = ByRelease<
  | Agent<CallOptions, Tools, ByRelease<Spec, RuntimeContext>>
  | Omit<OfGenerate<Tools, Spec, RuntimeContext>, "prompt" | "messages">
  | Omit<OfStream<Tools, Spec, RuntimeContext>, "prompt" | "messages">,
  AgentOfSeven<Tools, Spec> | OptionsOfSeven<Tools, Spec, RuntimeContext>
>;

// After the tools, AI SDK 6 takes the output as a type argument, and 7 takes the runtime context.
type OfGenerate<Tools extends ToolSet, Spec extends Output.Output, RuntimeContext extends Context> = Parameters<
  typeof generateText<Tools, ByRelease<Spec, RuntimeContext>>
>[0];
type OfStream<Tools extends ToolSet, Spec extends Output.Output, RuntimeContext extends Context> = Parameters<
  typeof streamText<Tools, ByRelease<Spec, RuntimeContext>>
>[0];

/** Its own type has more arguments than this file could give it under AI SDK 6. Early on, its settings were private. */
type AgentOfSeven<Tools, Spec> = { version: "agent-v1"; tools: Tools } & (
  | { settings: { output?: Spec } }
  | { generate(options: never): unknown }
);

type Inferred = "model" | "tools" | "output" | "runtimeContext";
type OptionName = Exclude<
  keyof OfGenerate<ToolSet, Output.Output, Context> | keyof OfStream<ToolSet, Output.Output, Context>,
  Inferred | "prompt" | "messages"
>;
type OptionOf<Options, Name> = Options[Name & keyof Options];

/**
 * In AI SDK 7 the options' names depend on the tools, so TypeScript infers nothing through `Omit`. A callback takes the
 * type that `streamText` gives it, because with a choice of two its argument would have none.
 */
type OptionsOfSeven<Tools extends ToolSet, Spec extends Output.Output, RuntimeContext extends Context> = {
  model: LanguageModel;
  tools?: Tools;
  output?: Spec;
  runtimeContext?: RuntimeContext;
} & {
  [Name in OptionName]?:
    | OptionOf<OfStream<Tools, Spec, RuntimeContext>, Name>
    | (Name extends `${string}include` ? OptionOf<OfGenerate<Tools, Spec, RuntimeContext>, Name> : never);
};
