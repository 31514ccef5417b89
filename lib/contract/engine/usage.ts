import { z } from "zod";
import { count, time } from "@/lib/contract/shared/answers";
import { nothing, text } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { limits } from "@/sdk/src/protocol";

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
