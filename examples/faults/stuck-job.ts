import { setTimeout as delay } from "node:timers/promises";
import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";

const DAY_MS = 86_400_000;

/**
 * An effect that does not end. It starts a job in another system and waits for it, and the job has hung. Caught: the
 * run stays `pausing` and becomes overdue, until an operator aborts the effect or kills the run.
 */
export const stuckJob = (receiver: Receiver) =>
  defineAgent({
    name: "stuck-job",
    budget: { drainMs: 4000 },
    drill: { input: { jobMs: 12_000 } },
    init: ({ jobMs = DAY_MS }: { jobMs?: number }) => ({ jobMs }),

    async step({ jobMs }, ctx) {
      ctx.progress({ note: "Waiting for a job that has hung. A pause cannot finish by itself." });
      const job = { account: "jobs", runId: ctx.runId };
      await ctx.effect(
        "reindex",
        async ({ signal }) => {
          // Only the first job of a run hangs, so that a run can finish once its effect is settled.
          const earlier = await receiver.count(job, signal);
          await receiver.post({ ...job, ref: `reindex-${earlier + 1}` }, signal);
          if (earlier === 0) await delay(jobMs, undefined, { signal });
        },
        { label: "Rebuild the search index", details: { index: "products" } },
      );
      return ctx.done({ rebuilt: "products" });
    },
  });
