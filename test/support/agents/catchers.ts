import { maybePerformed } from "pausepoint/sdk";
import { agent, lookUp, read, write } from "./outside";

const errors = {
  marked: () => new Error("The bank said nothing useful", { cause: maybePerformed(new Error("Code 17")) }),
  refused: () => new Error("No such order"),
};

/** The first attempt fails as `how` says, or as the outside makes it. */
function pay(ctx, key: string, input, attempt: number) {
  const { how, idempotent, reconciles, sameOrder = true, withDetails = true } = input;
  const order = sameOrder ? "A-1" : `A-${attempt}`;
  return ctx.effect(
    key,
    async ({ idempotencyKey }) => {
      const signal = how === "timeout" && attempt === 0 ? AbortSignal.timeout(2000) : undefined;
      const paid = await write("pay")({ idempotencyKey, signal });
      if (attempt === 0 && errors[how]) throw errors[how]();
      return paid;
    },
    {
      label: "Pay",
      details: withDetails ? (attempt % 2 ? { order, cents: 5 } : { cents: 5, order }) : undefined,
      idempotent,
      reconcile: reconciles ? lookUp(reconciles) : undefined,
    },
  );
}

/** Catches the error and pays again in its next step, as a model would. It then pays `more` times on purpose. */
const retrier = agent("retrier", async (state, ctx) => {
  const { attempt = 0, more = 0, paid = [] } = state;
  await ctx.call("think", read(`think ${attempt}`));
  try {
    const all = [...paid, await pay(ctx, `pay ${attempt}`, state, attempt)];
    return all.length > more ? ctx.done(all) : { ...state, attempt: attempt + 1, paid: all };
  } catch (error) {
    return error.name === "EffectRejectedError" ? ctx.done(error.name) : { ...state, attempt: attempt + 1 };
  }
});

const looper = agent("looper", async (input, ctx) => {
  for (let attempt = 0; ; attempt++) {
    const paid = await pay(ctx, `pay ${attempt}`, input, attempt).catch(() => undefined);
    if (paid) return ctx.done([paid]);
  }
});

/** Catches the error, and goes on to other work with the same details. */
const shrugger = agent("shrugger", async (input, ctx) => {
  const paid = await pay(ctx, "pay", input, 0).catch((error) => error.message);
  await ctx.call("think", read("think"));
  await ctx.effect("notify", write("notify"), { details: { cents: 5, order: "A-1" } });
  return ctx.done(paid);
});

const thrower = agent("thrower", async (input, ctx) => ctx.done(await pay(ctx, "pay", input, 1)), {
  retry: { attempts: 1 },
});

export const catchers = [retrier, looper, shrugger, thrower];
