/** Stops a worker that has a call, a sleep and a lease open, and says what still holds the process. */
import { setTimeout as delay } from "node:timers/promises";
import { createClient, createWorker, defineAgent } from "pausepoint/sdk";

let entered = () => {};
const busy = new Promise<void>((resolve) => {
  entered = resolve;
});

const agent = defineAgent({
  name: "stop-and-exit",
  leases: { lock: { ttlMs: 600_000, onPause: "renew", acquire() {}, renew: () => ({ held: true }), release() {} } },
  init: () => null,
  async step(_, ctx) {
    await ctx.lease("lock", "lock");
    const sleeping = ctx.sleep("rest", 600_000);
    await ctx.call("first", () => {});
    entered();
    await Promise.all([sleeping, ctx.call("model", ({ signal }) => delay(600_000, null, { signal }))]);
    return ctx.done();
  },
});

const worker = createWorker({ agents: [agent] });
await worker.start();
await createClient().start(agent);
await busy;
await worker.stop({ timeoutMs: 8000 });
// Sockets close in the next turn of the event loop.
await delay(1);
await new Promise(setImmediate);
const open = process.getActiveResourcesInfo().filter((resource) => /Timeout|TCP/.test(resource));
console.log(`left open: ${JSON.stringify(open)}`);
