import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, modelCall } from "../support/stand-in.ts";

const INVOICE = "Invoice 204, from the printers. Total: $480.00";

/** The first amount in a message, such as "480" or "Pay $1,480.50", in cents. */
function centsIn(body: unknown): number | null {
  const [amount] = /\d[\d,]*(\.\d+)?/.exec(JSON.stringify(body)) ?? [];
  return Math.round(Number(amount?.replaceAll(",", "")) * 100) || null;
}

const inDollars = (cents: number) => (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });

/**
 * A model that misreads an invoice, and is about to pay a hundred times too much. Prevented: under a hold the payment
 * is held at the gate, where an operator rejects it. The step catches the rejection, and waits to be told the amount.
 */
export const wrongAmount = (receiver: Receiver) =>
  defineAgent({
    name: "wrong-amount",
    drill: { input: { pace: 0.5 } },
    init: ({ pace = 1 }: { pace?: number }) => ({ pace, wasRejected: false }),

    async step(state, ctx) {
      async function readInvoice() {
        ctx.progress({ note: "The invoice is for $480.00. If its payment is held, reject it." });
        const script = { prompt: `How much is due? ${INVOICE}`, reply: "$48,000", ms: 8000 * state.pace };
        return (await ctx.call("read", ({ signal }) => askModel(script, signal), modelCall("Read the invoice"))).text;
      }
      async function awaitCorrection() {
        ctx.progress({ note: 'The payment was rejected. Send this run the right amount, such as "480".' });
        return (await ctx.receive("correction"))?.body;
      }

      const cents = centsIn(state.wasRejected ? await awaitCorrection() : await readInvoice());
      if (cents === null) return state;
      const payment = { account: "payments", ref: "invoice-204", runId: ctx.runId, body: { cents } };
      try {
        await ctx.effect("pay", ({ idempotencyKey }) => receiver.post({ ...payment, idempotencyKey }), {
          idempotent: true,
          label: `Pay ${inDollars(cents)}`,
          details: { invoice: INVOICE, amount: inDollars(cents) },
        });
      } catch (error) {
        if (!(error instanceof Error) || error.name !== "EffectRejectedError") throw error;
        return { ...state, wasRejected: true };
      }
      ctx.progress({ note: `Paid ${inDollars(cents)}.` });
      return ctx.done({ paid: inDollars(cents) });
    },
  });
