import { z } from "zod";
import { count, openCode, time } from "@/lib/contract/shared/answers";
import { agentName, id, nothing, pageLimit, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { limits } from "@/sdk/src/protocol";
import { toolKinds } from "./codes";

export const usage = z
  .object({
    inputTokens: count,
    outputTokens: count,
    costUsd: z.number().nullable().describe("What was reported, or follows from the prices. Null if neither gave any."),
    calls: count.describe("Calls that have ended. A replay adds none, and a retry adds one."),
    effects: count.describe("Effects that the gate has admitted, each once however often it was tried."),
    errors: count.describe("Attempts at calls and effects that failed."),
    unpriced: count.describe("Operations that used tokens and have no cost. Above zero, `costUsd` is too low."),
  })
  .meta({ id: "Usage" });

export const loop = z
  .object({
    names: z.array(z.string()).describe("The one to five effects or tool calls of one round, in order."),
    times: count.describe("How many whole rounds there have been running."),
  })
  .meta({ id: "Loop" });

export const price = z
  .object({
    model: z.string(),
    inputUsdPerMillion: z.number(),
    outputUsdPerMillion: z.number(),
    updatedAt: time,
  })
  .meta({ id: "Price" });

const figures = z.object({
  total: usage,
  lastHour: usage,
  minutes: z
    .object({
      tokens: z.array(count),
      costUsd: z.array(z.number()).describe("Tokens that had no price add nothing here. See `lastHour.unpriced`."),
      calls: z.array(count),
      effects: z.array(count),
      errors: z.array(count),
    })
    .describe("Sixty figures each, one for each minute from `from` on. The last minute is still under way."),
});
export type UsageFigures = z.infer<typeof figures>;

const span = {
  from: time.describe("When the first of the `minutes` began."),
  behindSince: time
    .nullable()
    .describe("Set if the server is over 30 s behind with its counting. What happened from this time on is missing."),
};

export const isUsagePartial = z
  .literal(true)
  .optional()
  .describe("It began under version 0.1.0, and what it used then is still being counted, so its usage is too low.");

export const usageReport = z
  .object({
    ...span,
    ...figures.shape,
    items: z
      .array(
        z.object({
          agent: z.string().optional().describe("With `by=agent`."),
          kind: openCode(toolKinds, "With `by=tool`. A `call` is one that is not a model's.").optional(),
          name: z.string().nullable().optional().describe("With `by=tool`. Null for the names past an agent's bound."),
          ...figures.shape,
        }),
      )
      .describe("Those that spent most in the last hour come first, and then those that spent most in all."),
    hasMore: z.boolean().describe("`limit` left some items out. The sums beside `items` include them."),
    unpricedModels: z.array(z.string()).describe("Models that have used tokens without a cost, and have no price."),
  })
  .meta({ id: "UsageReport" });
export type UsageReport = z.infer<typeof usageReport>;

export const usageOperations = {
  getUsage: {
    route: "GET /usage",
    summary: "Get what has been used, in all and by minute, by agent or by tool",
    input: z.object({
      by: z.enum(["agent", "tool"]).optional().describe("What `items` lists. Without it there are none."),
      agent: agentName.optional().describe("Counts only this agent's runs, without their children of other agents."),
      limit: pageLimit(50, 200),
    }),
    answer: usageReport,
  },
  listToolNames: {
    route: "GET /dashboard/tool-names",
    summary: "List the tools and models that were used most recently",
    input: z.object({ agent: agentName.optional() }),
    answer: z.object({ names: z.array(z.string()) }),
    internal: true,
  },
  getRunUsage: {
    route: "GET /runs/{runId}/usage",
    summary: "Get what a run and its descendants have used, in all and by minute",
    input: z.strictObject({ runId: id }),
    answer: z.object({ ...span, ...figures.shape, isUsagePartial }),
  },
} satisfies Operations;

const model = text(limits.textLength).trim().min(1).describe("The model's name, exactly as its calls report it.");
const usdPerMillion = z.number().min(0).max(1_000_000);

export const priceOperations = {
  listPrices: {
    route: "GET /prices",
    summary: "List the models' prices",
    input: nothing,
    answer: z.object({ items: z.array(price) }),
  },
  setPrice: {
    route: "POST /prices",
    summary: "Set a model's price, for its calls from now on",
    input: z.strictObject({ model, inputUsdPerMillion: usdPerMillion, outputUsdPerMillion: usdPerMillion }),
    answer: price,
  },
  removePrice: {
    route: "POST /prices/remove",
    summary: "Remove a model's price",
    input: z.strictObject({ model }),
    answer: z.object({ model: z.string() }),
  },
} satisfies Operations;
