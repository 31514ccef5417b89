import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";

const between = (least: number, most: number): number => least + Math.random() * (most - least);
const normal = (): number => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

/** Three distributions of an effect's duration: steady, long-tailed, and quick except for one in five. */
const durationsMs = {
  notify: () => between(20, 80),
  charge: () => 400 * Math.exp(0.7 * normal()),
  export: () => (Math.random() < 0.2 ? between(2000, 4000) : between(100, 300)),
};

const mixed = defineAgent({
  name: "mixed-effects",
  init: () => 0,
  async step(steps, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(between(50, 250), undefined, { signal }));
    for (const [key, durationMs] of Object.entries(durationsMs)) await ctx.effect(key, () => setTimeout(durationMs()));
    return steps + 1;
  },
});

await createWorker({ agents: [mixed] }).start();
process.send?.("ready");
