/** A worker process for the console's tests. The test sets its pace by when the outside world answers. */
import { createWorker, defineAgent } from "pausepoint/sdk";
import { read, write } from "@/test/support/agents/outside";

const shipping = {
  secrets: ["address"],
  init: (input) => ({ ...input, next: 0 }),
  async step(state, ctx) {
    const { parcels, next, address, note } = state;
    const parcel = parcels[next];
    if (parcel === undefined) return ctx.done(next);
    ctx.progress({ done: next, total: parcels.length, note });
    if (parcel === "stray") void read("linger")().then(() => write("bypass")());
    await ctx.call("plan", read(`plan-${parcel}`));
    await ctx.effect("ship", write(`ship-${parcel}`), { label: note ?? `Ship ${parcel}`, details: { address, note } });
    return { ...state, next: next + 1 };
  },
};

const agents = [
  // So long that no machine is slow enough to make it overdue.
  defineAgent({ name: "shipper", budget: { signalMs: 10_000, drainMs: 100_000, checkpointMs: 10_000 }, ...shipping }),
  defineAgent({
    name: "dispatcher",
    budget: { signalMs: 10_000, drainMs: 100_000, checkpointMs: 10_000 },
    init: (order) => order,
    step: async (order, ctx) => ctx.done(await ctx.join("shipped", await ctx.spawn("ship", "shipper", order))),
  }),
  defineAgent({ name: "courier", budget: { signalMs: 200, drainMs: 600, checkpointMs: 200 }, ...shipping }),
];

const { WORKER_NAME, STORY } = process.env;
await createWorker({
  agents: STORY ? [defineAgent({ name: "depot", ...shipping })] : agents,
  name: WORKER_NAME,
}).start();
process.send?.("ready");
