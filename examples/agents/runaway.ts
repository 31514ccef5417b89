import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, modelCall, models } from "../support/stand-in.ts";

const REPORT = { status: "No record matches this name.", priceUsd: 2.5 };

const EXCUSES = [
  "I need this customer's credit report before I can approve the order.",
  "The bureau found no record. That may be a passing fault, so I will ask again.",
  "Still no record. The customer has ordered before, so there must be one. Let me try once more.",
  "I apologise for the confusion. I will request the report again.",
];

/**
 * Does not take no for an answer: it buys the same report again and again, and its model explains why each time. Every
 * purchase succeeds, so nothing but a rule shows that anything is wrong.
 */
export const runaway = (receiver: Receiver) =>
  defineAgent({
    name: "runaway",
    drill: { input: { customer: "Drill & Sons", tries: 3, pace: 0.5 } },

    init: ({ customer, tries = 163, pace = 1 }: { customer: string; tries?: number; pace?: number }) => ({
      customer,
      tries,
      pace,
      tried: 0,
    }),

    async step(state, ctx) {
      const { customer, tries, tried, pace } = state;
      if (tried === tries) return ctx.done({ approved: false });
      ctx.progress({ note: `Checking the credit of ${customer}` });

      const script = {
        prompt: `May ${customer} order on account?`,
        reply: EXCUSES[tried] ?? EXCUSES[1 + (tried % (EXCUSES.length - 1))] ?? "",
        // Each turn sends the whole conversation again, so each costs more than the last.
        contextTokens: 12_000 + 4000 * tried,
        ms: 1300 * pace,
      };
      await ctx.call("think", ({ signal }) => askModel(script, signal), modelCall("Decide what to do", models.large));

      const purchase = { account: "credit-bureau", ref: `report-${tried + 1}`, runId: ctx.runId, body: { customer } };
      await ctx.effect(
        "buy",
        async ({ idempotencyKey }) => {
          await receiver.post({ ...purchase, idempotencyKey, delayMs: 300 * pace });
          return REPORT;
        },
        {
          idempotent: true,
          label: "Buy a credit report",
          details: { customer },
          usage: ({ priceUsd }) => ({ costUsd: priceUsd }),
        },
      );
      return { ...state, tried: tried + 1 };
    },
  });
