import { setTimeout as delay } from "node:timers/promises";
import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { scripted } from "../support/stand-in.ts";

/**
 * Looks like a loop twice, and is none. It polls a job with the same question and gets the same answer, but waits in
 * between. Then it reads a cursor with the same question and no wait, but gets another page each time.
 */
export const exporter = (receiver: Receiver) =>
  defineAgent({
    name: "exporter",
    drill: { input: { polls: 2, pages: 2, pace: 0.25 } },

    init: ({ polls = 12, pages = 12, pace = 1 }: { polls?: number; pages?: number; pace?: number }) => ({
      polls,
      pages,
      pace,
      polled: 0,
      read: 0,
      rows: 0,
    }),

    async step(state, ctx) {
      const { polls, pages, pace, polled, read, rows } = state;
      const details = { job: "orders-export" };

      if (polled < polls) {
        ctx.progress({ note: "Waiting for the export" });
        const status = polled + 1 < polls ? "running" : "ready";
        await ctx.call("check", () => ({ status }), { label: "Check the export", details });
        await ctx.sleep("interval", 2000 * pace);
        return { ...state, polled: polled + 1 };
      }

      if (read < pages) {
        ctx.progress({ done: read, total: pages, note: `${rows} rows read` });
        const next = { page: read + 1, rows: scripted(`page ${read}`, 400, 500) };
        const page = await ctx.call("read", ({ signal }) => delay(1500 * pace, next, { signal }), {
          label: "Read the next page",
          details,
        });
        return { ...state, read: page.page, rows: rows + page.rows };
      }

      const summary = { account: "exports", ref: "summary", runId: ctx.runId, body: { rows } };
      await ctx.effect("file", ({ idempotencyKey }) => receiver.post({ ...summary, idempotencyKey }), {
        idempotent: true,
        label: "File the summary",
        details: { rows },
      });
      return ctx.done({ rows });
    },
  });
