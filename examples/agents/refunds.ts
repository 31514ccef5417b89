import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, modelCall, pick, scripted } from "../support/stand-in.ts";

/** Decides each refund with the model, pays it under an idempotency key, and mails the customer. */
export const refunds = (receiver: Receiver) =>
  defineAgent({
    name: "refunds",
    secrets: ["cardNumber"],
    drill: { input: { orders: 4, pace: 0.5 } },

    init: ({ orders, firstOrder = 1001, pace = 1 }: { orders: number; firstOrder?: number; pace?: number }) => ({
      orders: Array.from({ length: orders }, (_, index) => ({
        id: firstOrder + index,
        cardNumber: "4242424242424242",
      })),
      next: 0,
      refundedCents: 0,
      pace,
    }),

    async step(state, ctx) {
      const order = state.orders[state.next];
      if (!order) return ctx.done({ orders: state.next, refundedCents: state.refundedCents });
      const ref = `order-${order.id}`;
      const ms = (what: string, least: number, most: number) => scripted(ref + what, least, most) * state.pace;
      const posting = { ref, runId: ctx.runId };
      const complaint = pick(ref, ["arrived damaged", "never arrived", "was charged twice", "was the wrong size"]);
      ctx.progress({ done: state.next, total: state.orders.length, note: `Order ${order.id} ${complaint}` });

      const script = {
        prompt: `Order ${order.id} ${complaint}. How many cents should we refund?`,
        reply: String(scripted(ref, 500, 19_900)),
        ms: ms("decide", 1200, 3500),
      };
      const decision = await ctx.call(
        "decide",
        ({ signal }) => askModel(script, signal),
        modelCall("Decide the refund"),
      );
      const cents = Number(decision.text);
      const amount = `$${(cents / 100).toFixed(2)}`;

      // The payments account takes idempotency keys, so after a crash this is simply sent again.
      await ctx.effect(
        "refund",
        ({ idempotencyKey, signal }) =>
          receiver.post(
            { ...posting, account: "payments", body: { cents }, idempotencyKey, delayMs: ms("pay", 400, 1800) },
            signal,
          ),
        {
          idempotent: true,
          label: "Refund the order",
          details: { order: order.id, amount, cardNumber: order.cardNumber },
        },
      );

      // The mail account does not, so after a crash it is asked whether this one went out.
      const mail = { to: `customer-${order.id}@example.com`, subject: `We have refunded ${amount}` };
      await ctx.effect(
        "mail",
        ({ idempotencyKey: requestId }) =>
          receiver.post({ ...posting, account: "mail", body: mail, requestId, delayMs: ms("mail", 150, 600) }),
        {
          reconcile: ({ idempotencyKey }) => receiver.reconcile(idempotencyKey),
          label: "Mail the customer",
          details: mail,
        },
      );

      return { ...state, next: state.next + 1, refundedCents: state.refundedCents + cents };
    },
  });
