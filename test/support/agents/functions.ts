import { asCall, asEffect, createWorker, currentCall, currentEffect, defineAgent, isPause } from "pausepoint/sdk";
import { agent, named, read, write } from "./outside";

const ask = asCall("ask", (name) => read(name)(currentCall()));
const mail = asEffect("mail", ({ to }) => write(to)(currentEffect()));
const functionAgent = (name, run, options) => defineAgent({ name: named(name), run, ...options });

/** Differs from one process to the next, as a list that is read outside any call would. */
const list = (process.env.LIST ?? "").split("");

const agents = [
  functionAgent("batch", async (people) => {
    await read("take")();
    try {
      for (const to of people) await mail({ to, text: await ask(`draft ${to}`) });
      return "done";
    } finally {
      await read("give back")();
    }
  }),
  functionAgent("swallows", async () => {
    await ask("draft").catch((error) => isPause(error) && mail({ to: "on-call" }));
  }),
  functionAgent(
    "drifts",
    async () => {
      for (const to of list) await mail({ to, password: "hunter2" });
    },
    { secrets: ["password"] },
  ),
  agent("by-index", async (_, ctx) => {
    for (const [at, to] of list.entries()) await ctx.effect(`mail ${at}`, write(to), { details: to });
    return ctx.done();
  }),
  functionAgent(
    "bad-replies",
    async (people) => {
      for (const to of people) {
        if (!(await isGood(to))) throw new Error("The reply does not parse");
        await mail({ to });
      }
    },
    { retry: { attempts: 2, backoffMs: 1 } },
  ),
  functionAgent("hoards", async (calls, ctx) => {
    for (let call = 0; call < calls; call++) await ctx.call("download", () => "x".repeat(3_500_000));
    await ctx.receive("go on");
    return calls > 0 ? ctx.continueWith(0) : "done";
  }),
];

/** Each first reply is bad. */
const asked = new Set();
const isGood = asCall("judge", async (to) => {
  await read(`judge ${to}`)();
  return asked.has(to) || !asked.add(to);
});

const worker = createWorker({ agents });
await worker.start();
process.once("SIGTERM", () => worker.stop());
process.send?.("ready");
