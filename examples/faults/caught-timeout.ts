import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";

/**
 * A payment that times out and lands all the same. The step catches the error and pays again, as a model would.
 * Caught: the first payment is unknown, and the second waits at the gate until you say whether the first happened.
 */
export const caughtTimeout = (receiver: Receiver) =>
  defineAgent({
    name: "caught-timeout",
    drill: { input: { isBankSlow: false } },
    init: ({ isBankSlow = true }: { isBankSlow?: boolean }) => ({ isBankSlow }),

    async step({ isBankSlow }, ctx) {
      const payment = { account: "payments", ref: "invoice-77", runId: ctx.runId };
      const pay = ({ idempotencyKey: requestId }: { idempotencyKey: string }) =>
        receiver.post({ ...payment, requestId, delayMs: isBankSlow ? 6000 : 500 }, AbortSignal.timeout(3000));
      try {
        await ctx.effect("pay", pay, { label: "Pay the supplier", details: { invoice: payment.ref, cents: 48_000 } });
        return ctx.done({ paid: payment.ref });
      } catch (error) {
        if (!(error instanceof Error) || error.name !== "TimeoutError") throw error;
        ctx.progress({ note: "The bank did not answer in 3 s. Trying again." });
        await ctx.sleep("back off", 10_000);
        return { isBankSlow: false };
      }
    },
  });
