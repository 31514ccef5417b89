/** A worker process for the tests of a rejection: one agent asks for a correction, and the other catches nothing. */
import { createWorker, defineAgent } from "pausepoint/sdk";
import { write } from "@/test/support/agents/outside";

const refund = (ctx, { order, euros }) =>
  ctx.effect("refund", write(`refund-${order}-${euros}`), { label: `Refund ${euros} euros` });

const careful = defineAgent({
  name: "careful",
  init: (input) => input,
  async step(state, ctx) {
    try {
      return ctx.done(await refund(ctx, state));
    } catch {
      return { ...state, euros: (await ctx.receive("correction")).body };
    }
  },
});

const careless = defineAgent({
  name: "careless",
  init: (input) => input,
  async step(state, ctx) {
    const note = await ctx.receive("note", { timeoutMs: 0 });
    return ctx.done(await refund(ctx, { ...state, euros: note?.body ?? state.euros }));
  },
});

await createWorker({ agents: [careful, careless], name: process.env.WORKER_NAME }).start();
process.send?.("ready");
