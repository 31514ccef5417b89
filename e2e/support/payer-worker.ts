/** A worker process for the run page's tests. The test sets its pace by when the outside world answers. */
import { createWorker, defineAgent } from "pausepoint/sdk";
import { read, write } from "@/test/support/agents/outside";

const { WORKER_NAME, PAYER_VERSION = "1" } = process.env;

const payer = defineAgent({
  name: "payer",
  version: Number(PAYER_VERSION),
  ...(PAYER_VERSION === "2" && {
    migrate: {
      2() {
        throw new Error("The migration has a bug");
      },
    },
  }),
  secrets: ["card"],
  budget: { signalMs: 500, drainMs: 2000, checkpointMs: 500 },
  retry: { attempts: 1 },
  init: (input) => ({ ...input, paid: [], since: new Date(0) }),
  async step(state, ctx) {
    const [order, ...orders] = state.orders;
    if (order === undefined) return ctx.done({ paid: state.paid, card: state.card });
    await ctx.call("decide", async ({ signal }) => {
      await read(`decide-${order}`)({ signal });
      return { card: state.card, approved: true };
    });
    const receipt = await ctx
      .effect("pay", write(`pay-${order}`), {
        label: `Pay ${order}`,
        details: { order, card: state.card, memo: state.memo },
      })
      .catch((error) => ({ refused: error.reason }));
    if (state.insists && typeof receipt === "object") return state;
    return { ...state, orders, card: `${state.card}+`, paid: [...state.paid, receipt] };
  },
});

const stuck = defineAgent({
  name: "stuck",
  init: ({ rounds }) => rounds,
  async step(rounds, ctx) {
    if (rounds === 0) return ctx.done("I give up");
    const usage = () => ({ inputTokens: 90, outputTokens: 10, costUsd: 0.02 });
    await ctx.call("think", () => ({ text: "Nothing yet. I will search again." }), { model: "large", usage });
    await ctx.effect("search", () => ({ hits: [] }), { details: { query: "refund policy" } });
    return rounds - 1;
  },
});

const helper = defineAgent({ name: "helper", init: () => 0, step: (_, ctx) => ctx.done("helped") });

const listener = defineAgent({
  name: "listener",
  leases: {
    desk: { ttlMs: 50_000, onPause: "renew", acquire: () => 1, renew: () => ({ held: true }), release() {} },
  },
  init: () => ({ ready: false }),
  async step({ ready }, ctx) {
    if (!ready) {
      await ctx.lease("take", "desk");
      await ctx.join("join", await ctx.spawn("spawn", helper));
      await write("untracked")();
      return { ready: true };
    }
    const { body } = await ctx.receive("hear");
    await ctx.effect("tell", write(`heard-${body.word}`));
    return ctx.done(body);
  },
});

const counter = defineAgent({
  name: "counter",
  init: ({ steps }) => ({ steps, count: 0 }),
  async step(state, ctx) {
    if (state.count === state.steps) return ctx.done(state.count);
    return { ...state, count: await ctx.call("add", () => state.count + 1) };
  },
});

/** Its calls make it too long to load whole. It ends in an effect that ignores a kill. */
const marathon = defineAgent({
  name: "marathon",
  init: () => 0,
  async step(step, ctx) {
    if (step === 24) await ctx.call("wait", read("midway"));
    if (step === 48) await ctx.call("wait", read("nearly"));
    if (step === 49) await ctx.effect("land", async () => void (await write("land")()));
    await Promise.all(Array.from({ length: 44 }, (_, part) => ctx.call(`part ${part}`, () => part)));
    return step + 1;
  },
});

const thinker = defineAgent({
  name: "thinker",
  gapWarnMs: 1000,
  init: () => 0,
  step: async (_, ctx) => ctx.done(await ctx.call("think", read("think"))),
});

const worker = createWorker({
  agents: [payer, stuck, helper, listener, counter, marathon, thinker],
  name: WORKER_NAME,
  build: "b41c0de",
});
await worker.start();
process.once("SIGTERM", () => worker.stop());
process.send?.("ready");
