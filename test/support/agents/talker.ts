import { createWorker } from "pausepoint/sdk";
import { agent, read } from "./outside";

/** Each turn emits before, inside and after its call. The test paces the call, and the code that follows it. */
const talker = agent("talker", async ({ turn = 0 }, ctx) => {
  ctx.emit(`turn ${turn}`);
  await ctx.call("model", async (call) => {
    ctx.emit(`first ${turn}`);
    await read(`model ${turn}`)(call);
    ctx.emit(`last ${turn}`);
  });
  await read(`journalled ${turn}`)();
  ctx.emit(`over ${turn}`);
  return turn === 2 ? ctx.done() : { turn: turn + 1 };
});

await createWorker({ agents: [talker] }).start();
process.send?.("ready");
