import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { asCall, asEffect, createWorker, currentCall, defineAgent } from "pausepoint/sdk";
import { type Moment, machineNow } from "./moments";

const init = (): number => 0;
const tell = (moment: Moment["moment"]): unknown => process.send?.({ moment, at: machineNow() } satisfies Moment);

const inCalls = (name: string, lengthMs: () => number) =>
  defineAgent({
    name,
    init,
    async step(steps, ctx) {
      await ctx.call("think", ({ signal }) => setTimeout(lengthMs(), undefined, { signal }));
      return steps + 1;
    },
  });

const longCall = inCalls("long-call", () => 60_000);
const tenMinuteCall = inCalls("ten-minute-call", () => 600_000);

const largeState = defineAgent({
  name: "large-state",
  init: () => randomBytes(750_000).toString("base64"),
  async step(text, ctx) {
    await ctx.call("think", ({ signal }) => setTimeout(600_000, undefined, { signal }));
    return text;
  },
});

/** One step with many operations at once. Its result is how long they took, in milliseconds. */
const wideStep = defineAgent({
  name: "wide-step",
  init: (input: { kind: "call" | "effect" | "sleep"; count: number }) => input,
  async step({ kind, count }, ctx) {
    const beganAt = performance.now();
    const ask = (key: string) => (kind === "sleep" ? ctx.sleep(key, 1) : ctx[kind](key, () => 1));
    await Promise.all(Array.from({ length: count }, (_, at) => ask(`${kind} ${at}`)));
    return ctx.done(performance.now() - beganAt);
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
const steady = inCalls("steady", () => 5000 + Math.random() * 10_000);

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

const lookUp = asCall("look up", (row: number) => ({ row, name: `Customer ${row}` }));
const store = asEffect("store", (customer: { row: number }) => customer.row);
const think = asCall("think", () => {
  tell("call began");
  return setTimeout(600_000, undefined, currentCall());
});

/** Journals this many operations one after another, half of them effects, and then stays in a call. */
const longFunction = defineAgent({
  name: "long-function",
  async run(operations: number) {
    for (let row = 0; row < operations / 2; row++) await store(await lookUp(row));
    await think();
  },
});

const agents = [
  longFunction,
  longCall,
  tenMinuteCall,
  largeState,
  wideStep,
  emptySteps,
  quickEffects,
  steady,
  timedEffects,
  veteran,
];
await createWorker({ agents, concurrency: Number(process.env.SLOTS ?? 2000) }).start();
process.send?.("ready");
