import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";
import { append, newMessage, WAIT_MS } from "./workload";

const init = () => 0;

const empty = defineAgent({ name: "empty", init, step: (step) => step + 1 });

const effect = defineAgent({
  name: "effect",
  init,
  async step(step, ctx) {
    const askedAt = performance.now();
    await ctx.effect("append", () => append({ run: ctx.runId, step, gateMs: performance.now() - askedAt }));
    return step + 1;
  },
});

const callThenEffect = defineAgent({
  name: "call-then-effect",
  init,
  async step(step, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(WAIT_MS, undefined, { signal }));
    await ctx.effect("append", () => append({ run: ctx.runId, step }));
    return step + 1;
  },
});

const longCall = defineAgent({
  name: "long-call",
  init,
  step: (step, ctx) => ctx.call("think", ({ signal }) => setTimeout(60_000, step + 1, { signal })),
});

const slowEffect = defineAgent({
  name: "slow-effect",
  init,
  async step(step, ctx) {
    await ctx.effect("append", async () => {
      await setTimeout(WAIT_MS);
      await append({ run: ctx.runId, step });
    });
    return step + 1;
  },
});

const transcript = defineAgent({
  name: "transcript",
  init: ({ steps }: { steps: number }) => ({ steps, messages: [] as string[] }),
  async step({ steps, messages }, ctx) {
    if (messages.length === steps) return ctx.done(steps);
    return { steps, messages: [...messages, await ctx.call("reply", newMessage)] };
  },
});

await createWorker({
  agents: [empty, effect, callThenEffect, longCall, slowEffect, transcript],
  concurrency: 1000,
}).start();
process.send?.("ready");
