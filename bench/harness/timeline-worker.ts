import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";

/** Takes `hurried` steps as fast as it can, and then goes on at two a second. */
const marathon = defineAgent({
  name: "marathon",
  init: (hurried: number) => ({ hurried }),
  async step({ hurried }, ctx) {
    await ctx.call("think", ({ signal }) => (hurried > 0 ? hurried : setTimeout(500, 0, { signal })));
    await ctx.effect("write", () => {});
    return { hurried: hurried - 1 };
  },
});

await createWorker({ agents: [marathon] }).start();
process.send?.("ready");
