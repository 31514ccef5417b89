import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";

/**
 * Asks a question and waits for the answer. An outgoing message is an effect, so a resume does not send it again,
 * and an incoming one is taken from the run's inbox in the same commit that journals it.
 */
export const approval = (receiver: Receiver) =>
  defineAgent({
    name: "approval",
    drill: { input: { question: "Is this a drill?", waitMs: 5000 } },

    init: ({ question, waitMs = 60_000 }: { question: string; waitMs?: number }) => ({ question, waitMs }),

    async step({ question, waitMs }, ctx) {
      const say = (key: string, text: string) =>
        ctx.effect(
          key,
          ({ idempotencyKey }) =>
            receiver.post({ account: "chat", ref: key, runId: ctx.runId, body: { text }, idempotencyKey }),
          { idempotent: true, label: "Send a message", details: { text } },
        );

      await say("ask", question);
      ctx.progress({ note: `${question} Send this run the message "yes".` });
      const reply = await ctx.receive("reply", { timeoutMs: waitMs });
      const approved = typeof reply?.body === "string" && reply.body.trim().toLowerCase() === "yes";
      await say("confirm", approved ? "Thank you. Going ahead." : "Not approved. Leaving it.");
      return ctx.done({ approved });
    },
  });
