import { setTimeout } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";
import { type Moment, machineNow } from "./moments";

const init = (): number => 0;
const tell = (moment: Moment["moment"]): unknown => process.send?.({ moment, at: machineNow() } satisfies Moment);

const longCall = defineAgent({
  name: "long-call",
  init,
  async step(steps, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(60_000, undefined, { signal }));
    return steps + 1;
  },
});

const emptySteps = defineAgent({ name: "empty-steps", init, step: (steps) => steps + 1 });

const quickEffects = defineAgent({
  name: "quick-effects",
  init,
  async step(steps, ctx) {
    await ctx.effect("write", () => {});
    return steps + 1;
  },
});

/** A step every 10 s on average. The spread keeps runs that were resumed together from staying in step. */
const steady = defineAgent({
  name: "steady",
  init,
  async step(steps, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(5000 + Math.random() * 10_000, undefined, { signal }));
    return steps + 1;
  },
});

const timedEffects = defineAgent({
  name: "timed-effects",
  init,
  async step(steps, ctx) {
    await ctx.effect("write", async () => {
      await setTimeout(200);
      tell("effect ended");
    });
    return steps + 1;
  },
});

/** Takes `pastSteps` empty steps, and then stays in a call. */
const veteran = defineAgent({
  name: "veteran",
  init: (pastSteps: number) => pastSteps,
  async step(left, ctx) {
    if (left > 0) return left - 1;
    await ctx.call("think", ({ signal }) => {
      tell("call began");
      return setTimeout(60_000, undefined, { signal });
    });
    return 0;
  },
});

const agents = [longCall, emptySteps, quickEffects, steady, timedEffects, veteran];
await createWorker({ agents, concurrency: 2000 }).start();
process.send?.("ready");
