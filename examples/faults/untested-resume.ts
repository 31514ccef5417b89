import { randomUUID } from "node:crypto";
import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";

/**
 * A resume path that nobody tested. The effect's key is random, so a resumed step would not know it as its own.
 * Caught: the resume is blocked with `journal_mismatch` before the invoice is sent again, and `testResume` finds it
 * without a server. The cure is a fixed key.
 */
export const untestedResume = (receiver: Receiver) =>
  defineAgent({
    name: "untested-resume",
    drill: { input: { invoices: 2, pace: 0.5 } },
    init: ({ invoices, pace = 1 }: { invoices: number; pace?: number }) => ({ invoices, pace, sent: 0 }),

    async step(state, ctx) {
      if (state.sent === state.invoices) return ctx.done({ sent: state.sent });
      ctx.progress({ done: state.sent, total: state.invoices, note: "Works until it is paused and resumed." });
      const invoice = { account: "invoices", ref: `invoice-${state.sent + 1}`, runId: ctx.runId };
      await ctx.effect(`send-${randomUUID()}`, () => receiver.post(invoice), { label: "Send an invoice" });
      await ctx.sleep("rest", 6000 * state.pace);
      return { ...state, sent: state.sent + 1 };
    },
  });
