// The type checker runs this on AI SDK 6, and test/newest/types.test.ts on 7.
import { jsonSchema, type LanguageModel, Output, stepCountIs, ToolLoopAgent, tool } from "ai";
import { expectTypeOf } from "vitest";
import type { Agent } from "../index.ts";
import { type AiSdkInput, type AiSdkOutcome, fromAiSdk } from "./index.ts";

declare const model: LanguageModel;
type Giving<Result> = Agent<AiSdkInput, unknown, Result>;

const name = "desk";
const tools = {
  pay: tool({ inputSchema: jsonSchema<{ cents: number }>({}), execute: ({ cents }) => ({ paid: cents }) }),
};
const output = Output.object({ schema: jsonSchema<{ total: number }>({}) });
const callOptionsSchema = jsonSchema<{ user: string }>({});

const plain = fromAiSdk(new ToolLoopAgent({ model, tools }), { name });
expectTypeOf(plain).toEqualTypeOf<Giving<AiSdkOutcome<unknown>>>();

const structured = fromAiSdk(new ToolLoopAgent({ model, tools, output, callOptionsSchema }), { name });
expectTypeOf(structured).toEqualTypeOf<Giving<AiSdkOutcome<{ total: number }>>>();

const picked = fromAiSdk(
  {
    model,
    tools,
    output,
    stopWhen: stepCountIs(5),
    activeTools: ["pay"],
    prepareStep({ steps }) {
      expectTypeOf(steps.at(0)?.staticToolResults.at(0)?.output).toEqualTypeOf<{ paid: number } | undefined>();
      return undefined;
    },
  },
  { name, stream: true, result: (outcome) => outcome.output?.total },
);
expectTypeOf(picked).toEqualTypeOf<Giving<number | undefined>>();

fromAiSdk({ model, onChunk: ({ chunk }) => void chunk.type }, { name });

// @ts-expect-error A model is needed.
fromAiSdk({ tools }, { name });

// @ts-expect-error There is no such tool.
fromAiSdk({ model, tools, activeTools: ["refund"] }, { name });
