import { agent, named, read, write } from "./outside";

const thinking = { model: "thinker", usage: () => ({ inputTokens: 100, outputTokens: 10 }) };
const paying = { idempotent: true, usage: () => ({ costUsd: 2 }) };

const spender = agent("spender", async ({ children = 0, prefix = "" }, ctx) => {
  await ctx.call("think", read(`${prefix}think`), thinking);
  await ctx.effect("pay", write(`${prefix}pay`), paying);
  await ctx.call("look", read(`${prefix}look`), { details: {} });
  await ctx.effect("confirm", write(`${prefix}confirm`), paying);
  for (let child = 0; child < children; child++)
    await ctx.join(`join ${child}`, await ctx.spawn(`spawn ${child}`, named("spender"), { prefix: "child " }));
  return ctx.done();
});

const repeater = agent("repeater", async (state, ctx) => {
  await ctx.call("think", read("think"), thinking);
  await ctx.effect("pay", write("pay"), { details: { order: 1 } });
  return state;
});

export const spenders = [spender, repeater];
