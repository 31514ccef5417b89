import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";

/**
 * Each effect's label holds the start times of the last few effects, so that one that the page never draws can still be
 * timed.
 */
const beacon = defineAgent({
  name: "beacon",
  init: (): number[] => [],
  async step(earlier, ctx) {
    const stamps = [...earlier.slice(-9), Date.now()];
    await ctx.effect("flash", () => setTimeout(300 + Math.random() * 200), { label: `flashed ${stamps.join(" ")}` });
    return stamps;
  },
});

/** Calls of 30 to 90 s, out of step with each other from the first. */
const crowd = defineAgent({
  name: "crowd",
  init: () => 0,
  async step(steps, ctx) {
    const ms = 60_000 * (Math.random() + (steps === 0 ? 0 : 0.5));
    await ctx.call("think", ({ signal }) => setTimeout(ms, undefined, { signal }));
    return steps + 1;
  },
});

await createWorker({ agents: [beacon, crowd], concurrency: 2600 }).start();
process.send?.("ready");
