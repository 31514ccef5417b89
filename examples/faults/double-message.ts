import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { askModel, modelCall } from "../support/stand-in.ts";

/**
 * Messages that fire twice on resume. It takes a message, acknowledges it with a write that cannot be repeated, and
 * then thinks for long enough to be paused, so that the step runs again with the message already taken. Prevented: the
 * replay gives the same message and the recorded acknowledgement, and the ledger has one of each.
 */
export const doubleMessage = (receiver: Receiver) =>
  defineAgent({
    name: "double-message",
    drill: { input: { turns: 2, pace: 0.3 } },
    init: ({ turns, pace = 1 }: { turns: number; pace?: number }) => ({ turns, pace, turn: 0, handled: 0 }),

    async step(state, ctx) {
      if (state.turn === state.turns) return ctx.done({ handled: state.handled });
      const note = `${state.handled} handled. Send it a message, then pause and resume it.`;
      ctx.progress({ done: state.turn, total: state.turns, note });
      const message = await ctx.receive("inbox", { timeoutMs: 10_000 * state.pace });
      if (!message) return { ...state, turn: state.turn + 1 };

      const acknowledgement = { account: "acknowledgements", ref: message.id, runId: ctx.runId };
      await ctx.effect("acknowledge", () => receiver.post(acknowledgement), { label: "Acknowledge the message" });
      const script = { prompt: "Consider the message.", reply: "Noted.", ms: 8000 * state.pace };
      await ctx.call("consider", ({ signal }) => askModel(script, signal), modelCall("Consider the message"));
      return { ...state, turn: state.turn + 1, handled: state.handled + 1 };
    },
  });
