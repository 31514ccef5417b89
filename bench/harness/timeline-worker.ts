import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";

/** Takes two steps a second. */
const marathon = defineAgent({
  name: "marathon",
  init: () => 0,
  async step(taken, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(500, 0, { signal }));
    await ctx.effect("write", () => {});
    return taken + 1;
  },
});

await createWorker({ agents: [marathon] }).start();
process.send?.("ready");
