import { createClient, createWorker, defineAgent } from "pausepoint/sdk";

let effects = 0;
const counter = defineAgent({
  name: "install-check",
  init: () => ({ count: 0 }),
  async step(state, ctx) {
    if (state.count === 3) return ctx.done(state.count);
    await ctx.effect("count", async () => ++effects);
    return { count: state.count + 1 };
  },
});

const worker = createWorker({ agents: [counter] });
await worker.start();
const client = createClient();
const result = await client.result((await client.start("install-check", {})).id);
await worker.stop();

if (result !== 3 || effects !== 3) throw new Error(`Expected 3 and 3, but got result ${result} and ${effects} effects`);
await import("pausepoint/sdk/testing");
console.log("An agent ran to its end.");
