import { setTimeout as delay } from "node:timers/promises";
import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, modelCall, pick } from "../support/stand-in.ts";

const OPENINGS = [
  "Thank you for waiting. I have found your parcel: it left our warehouse on Monday, and the carrier last scanned it at their depot. That is longer than it should take, so I will make a note for them to look into it.",
  "I am sorry that this is still not settled. I have read the carrier's latest report, which says that the address label was damaged. I will add the correct address to your case now.",
  "Good news from the carrier: your parcel is on a van again. To be safe, I will note that you are to get a replacement if it has not come by Friday.",
] as const;

const CLOSINGS = [
  "That is done. You will hear from us by email as soon as anything changes. Is there anything else that I can help with?",
  "The note is on your case, so you will not have to explain this again. Write here at any time for an update.",
] as const;

/**
 * One turn of a conversation. It emits its words inside the model's call, so a pause that aborts the call takes them
 * back, and the caller never sees half an answer followed by a whole one.
 */
export const supportChat = (receiver: Receiver) =>
  defineAgent({
    name: "support-chat",
    drill: { input: { message: "Is this a drill?", pace: 0.25 } },

    init: ({ message, pace = 1 }: { message: string; pace?: number }) => ({ message, pace }),

    async step({ message, pace }, ctx) {
      const say = (key: string, reply: string) =>
        ctx.call(
          key,
          async ({ signal }) => {
            for (const word of reply.split(/(?<= )/)) {
              await delay(500 * pace, undefined, { signal });
              ctx.emit(word);
            }
            return askModel({ prompt: message, reply, ms: 0 }, signal);
          },
          modelCall("Answer the customer"),
        );

      const opening = await say("opening", `${pick(ctx.runId, OPENINGS)}\n\n`);
      await ctx.effect(
        "note",
        ({ idempotencyKey }) =>
          receiver.post({ account: "cases", ref: "note", runId: ctx.runId, body: { message }, idempotencyKey }),
        { idempotent: true, label: "Add a note to the case" },
      );
      const closing = await say("closing", pick(ctx.runId, CLOSINGS));
      return ctx.done({ text: opening.text + closing.text });
    },
  });
