import { setInterval } from "node:timers/promises";
import { createWorker, defineAgent } from "pausepoint/sdk";
import { machineNow } from "./moments";

/** Stays in one call, which emits the time at this interval. With none, it emits nothing. */
const talker = defineAgent({
  name: "talker",
  init: (everyMs: number | null) => everyMs,
  async step(everyMs, ctx) {
    await ctx.call("model", async ({ signal }) => {
      for await (const _ of setInterval(everyMs ?? 60_000, null, { signal }))
        ctx.emit({ at: machineNow(), text: "word " });
    });
    return everyMs;
  },
});

await createWorker({ agents: [talker], concurrency: 100 }).start();
process.send?.("ready");
