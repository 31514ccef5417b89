import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";

const longCall = defineAgent({
  name: "long-call",
  init: () => 0,
  async step(steps, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(60_000, undefined, { signal }));
    return steps + 1;
  },
});

const emptySteps = defineAgent({ name: "empty-steps", init: () => 0, step: (steps) => steps + 1 });

const worker = createWorker({ agents: [longCall, emptySteps], concurrency: 2000 });
await worker.start();
process.send?.("ready");
