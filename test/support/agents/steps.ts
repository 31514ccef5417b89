import { notPerformed } from "pausepoint/sdk";
import { agent, lookUp, read, write } from "./outside";

/** Makes the call `think`, the effect `pay` and the call `confirm`. The input says what kind of effect `pay` is. */
const payer = agent("payer", async ({ idempotent, reconciles, deaf, safeToRetry, preflight }, ctx) => {
  ctx.onStop(read("cleaned up"));
  const thought = await ctx.call("think", read("think"));
  const paid = await ctx.effect(
    "pay",
    async ({ idempotencyKey, signal }) => {
      if (preflight) await read("preflight")();
      return write("pay")({ idempotencyKey, signal: deaf ? undefined : signal }).catch((error) => {
        throw safeToRetry ? notPerformed(error) : error;
      });
    },
    {
      idempotent,
      reconcile: reconciles ? lookUp("pay") : undefined,
      label: "Pay the invoice",
      details: { cents: 1200 },
    },
  );
  await ctx.call("confirm", read("confirm"));
  return ctx.done({ thought, paid });
});

/** One call and one effect a step. */
const counter = agent("counter", async (state, ctx) => {
  const { to, at = 0, tag = "", restMs } = state;
  if (at === to) return ctx.done(at);
  await ctx.call("think", read(`think${tag} ${at}`));
  if (restMs) await ctx.sleep("rest", restMs);
  await ctx.effect("write", write(`write${tag} ${at}`), { idempotent: state.idempotent });
  return { ...state, at: at + 1 };
});

const parallel = agent("parallel", async (_, ctx) =>
  ctx.done(await Promise.all(["a", "b", "c"].map((name) => ctx.effect(name, write(name))))),
);

const racer = agent("racer", async (_, ctx) => {
  const order = [];
  await Promise.all(["first", "second"].map((name) => ctx.call(name, read(name)).then(() => order.push(name))));
  await ctx.effect(`report ${order}`, write(`order ${order}`));
  await ctx.call("confirm", read("confirm"));
  return ctx.done(order);
});

const stubborn = agent("stubborn", async (_, ctx) => {
  for (let attempt = 0; ; attempt++) {
    try {
      await ctx.call(`think ${attempt}`, read("think"));
      return ctx.done(await ctx.effect(`pay ${attempt}`, write("pay")));
    } catch {
      await read("caught")();
    }
  }
});

const forgetful = agent("forgetful", async ({ slowStart }, ctx) => {
  if (slowStart) await read("untracked")();
  void ctx.effect("pay", write("pay"));
  return ctx.done("left early");
});

const sleeper = agent("sleeper", async ({ ms }, ctx) => {
  await ctx.sleep("nap", ms);
  return ctx.done("awake");
});

/** Its first lines are outside `ctx`, so they run each time that the step starts, and nothing can interrupt them. */
const untracked = agent("untracked", async (_, ctx) => {
  await read("untracked")();
  return ctx.done(await ctx.call("think", read("think")));
});

const bypasser = agent("bypasser", async (_, ctx) => {
  await write("bypass")();
  void read("linger")().then(write("after the stop"));
  return ctx.done(await ctx.call("think", read("think")));
});

let isDripping = false;

/** Its first step leaves a timer behind that never stops writing. */
const dripper = agent("dripper", async (_, ctx) => {
  if (!isDripping) setInterval(write("drip"), 200).unref();
  isDripping = true;
  return ctx.done(await ctx.call("think", read("think")));
});

const keeper = agent("keeper", async (state, ctx) => {
  if (!state.kept)
    return { ...(state.emits && { emits: true }), kept: state.value, padding: "x".repeat(state.padding ?? 0) };
  await ctx.call("think", read("think"));
  if (state.emits) ctx.emit(state.kept);
  return ctx.done({ value: state.kept, padding: state.padding.length });
});

/** Its transcript grows by 2 KB a step. It asks the outside only before the steps named in `stops`. */
const scribe = agent("scribe", async ({ to, stops, lines = [] }, ctx) => {
  if (stops.includes(lines.length)) await ctx.call("think", read(`think ${lines.length}`));
  if (lines.length === to) return ctx.done(lines);
  return { to, stops, lines: [...lines, `${lines.length} é😀 `.repeat(200)] };
});

const silent = agent("silent", (_, ctx) => ctx.done());

const polite = agent("polite", async (_, ctx) => {
  await ctx.call("think", read("think"));
  const outcome = await ctx
    .effect("pay", write("pay"), { details: { cents: 99_900 } })
    .catch((error) => `${error.name}: ${error.reason}`);
  await ctx.effect("notify", write("notify"));
  return ctx.done(outcome);
});

export const stepAgents = [
  payer,
  counter,
  parallel,
  racer,
  stubborn,
  forgetful,
  sleeper,
  untracked,
  bypasser,
  dripper,
  silent,
  keeper,
  scribe,
  polite,
];
