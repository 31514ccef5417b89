import { isStepCount, type LanguageModel, ToolLoopAgent, tool } from "ai";
import { fromAiSdk } from "pausepoint-sdk/ai";
import { expectTypeOf } from "vitest";
import { z } from "zod";

declare const model: LanguageModel;

const pay = tool({ inputSchema: z.object({}), contextSchema: z.object({ key: z.string() }), execute: () => "paid" });
const settings = { model, tools: { pay }, toolsContext: { pay: { key: "k" } }, runtimeContext: { turns: 0 } };

fromAiSdk(new ToolLoopAgent({ ...settings, toolApproval: { pay: "user-approval" } }), { name: "desk" });

fromAiSdk(
  {
    ...settings,
    instructions: "Be brief.",
    stopWhen: isStepCount(5),
    onEnd: ({ runtimeContext }) => void expectTypeOf(runtimeContext).toEqualTypeOf<{ turns: number }>(),
  },
  { name: "desk" },
);
