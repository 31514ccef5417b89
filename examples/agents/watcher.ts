import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { scripted } from "../support/stand-in.ts";

const READINGS_REMEMBERED = 200;

/**
 * Watches a queue's length, and never ends unless it is given a number of `checks`. Each check is a step of its own, so
 * retention can trim the old ones.
 */
export const watcher = (receiver: Receiver) =>
  defineAgent({
    name: "watcher",
    drill: { input: { checks: 4 } },

    init: ({ checks, pace = 1 }: { checks?: number; pace?: number }) => ({
      checks,
      pace,
      done: 0,
      readings: [] as number[],
    }),

    async step(state, ctx) {
      const { checks, done, pace } = state;
      if (done === checks) return ctx.done({ checks });
      const length = await ctx.call("measure", async () => scripted(`queue ${done}`, 0, 100), {
        label: "Measure the queue",
        details: { queue: "jobs" },
      });
      ctx.progress({ note: `${length} jobs are waiting` });
      if (done % 10 === 0) {
        const report = { account: "monitoring", ref: `check-${done}`, runId: ctx.runId, body: { length } };
        await ctx.effect("report", ({ idempotencyKey }) => receiver.post({ ...report, idempotencyKey }), {
          idempotent: true,
          label: "Report the queue's length",
          details: { length },
        });
      }
      await ctx.sleep("interval", 2000 * pace);
      return { ...state, done: done + 1, readings: [...state.readings, length].slice(-READINGS_REMEMBERED) };
    },
  });
