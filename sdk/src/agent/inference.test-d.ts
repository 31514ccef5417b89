/** Checked by the type checker, and never run. */
import { expectTypeOf } from "vitest";
// biome-ignore lint/style/noRestrictedImports: this file is not shipped.
import { z } from "zod";
import {
  asCall,
  asEffect,
  createClient,
  createWorker,
  defineAgent,
  type LeaseDefinition,
  type LeaseHandle,
} from "../index.ts";
import { testResume } from "../testing/index.ts";

const refunds = defineAgent({
  name: "refunds",
  version: 3,
  migrate: { 2: (old) => ({ ...old, total: 0 }), 3: (old: { total: number }) => ({ ...old, result: old.total }) },
  schema: z.object({ next: z.number() }),
  drill: { input: { orders: [] } },
  init: async (input: { orders: string[] }) => ({ orders: input.orders, next: 0, result: "not the run's" }),
  async step(state, ctx) {
    expectTypeOf(state).toEqualTypeOf<{ orders: string[]; next: number; result: string }>();
    if (state.next > 0) return ctx.done({ total: 1 });
    const reply = await ctx.call("decide", async () => ({ tokens: 1 }), { usage: (r) => ({ inputTokens: r.tokens }) });
    expectTypeOf(reply).toEqualTypeOf<{ tokens: number }>();
    expectTypeOf(await ctx.effect("pay", () => "id", { reconcile: () => ({ happened: false }) })).toBeString();
    // @ts-expect-error: reconcile must give what the effect gives.
    await ctx.effect("mail", () => "id", { reconcile: () => ({ happened: true, result: 1 }) });
    return { ...state, next: state.next + 1 };
  },
});

declare const lock: LeaseDefinition<{ table: string }, number>;

const parent = defineAgent({
  name: "parent",
  leases: { lock },
  init: () => 0,
  async step(_, ctx) {
    const lease = await ctx.lease("a", "lock", { table: "users" });
    expectTypeOf(lease).toEqualTypeOf<LeaseHandle<number>>();
    expectTypeOf(ctx.leaseValue(lease)).toBeNumber();
    // @ts-expect-error: it declares no such lease.
    await ctx.lease("b", "other");
    expectTypeOf(await ctx.receive<string>("c")).toEqualTypeOf<{ id: string; body: string }>();
    expectTypeOf(await ctx.receive("d", { timeoutMs: 1 })).toEqualTypeOf<{ id: string; body: unknown } | undefined>();
    // @ts-expect-error: the child takes other input.
    await ctx.spawn("e", refunds, { orders: 1 });
    const result = await ctx.join("f", await ctx.spawn("g", refunds, { orders: [] }));
    expectTypeOf(result).toEqualTypeOf<{ total: number }>();
    return ctx.done();
  },
});

defineAgent({
  name: "forgetful",
  init: () => ({ next: 0, total: 0 }),
  // @ts-expect-error: a step must return the whole state.
  step: (state) => ({ next: state.next + 1 }),
});

createWorker({ agents: [refunds, parent] });

const client = createClient();
expectTypeOf(await client.result((await client.start(refunds, { orders: [] })).id)).toEqualTypeOf<{ total: number }>();
expectTypeOf(await client.result((await client.start("refunds", { any: 1 })).id)).toBeUnknown();
// @ts-expect-error: the agent takes other input.
await client.start(refunds, { orders: [1] });

expectTypeOf((await testResume(() => refunds, { input: { orders: [] } })).result).toEqualTypeOf<{ total: number }>();

const count = asCall("count", async (table: string, _options: { callId: string }) => table.length, {
  identity: (table) => table,
  usage: (rows) => ({ inputTokens: rows }),
});
const pay = asEffect("pay", (cents: number) => String(cents), {
  reconcile: (_, cents) => ({ happened: true, result: cents.toFixed() }),
});
expectTypeOf(pay).toEqualTypeOf<(cents: number) => Promise<string>>();
// @ts-expect-error: reconcile must give what the effect gives.
asEffect("mail", () => "id", { reconcile: () => ({ happened: true, result: 1 }) });

const pager = defineAgent({
  name: "pager",
  leases: { lock },
  async run({ page }: { page: number }, ctx) {
    expectTypeOf(await ctx.lease("a", "lock", { table: "users" })).toEqualTypeOf<LeaseHandle<number>>();
    // @ts-expect-error: it continues with its own kind of input.
    ctx.continueWith("next");
    if (page < 3) return ctx.continueWith({ page: page + 1 });
    return { rows: await count("users", { callId: "1" }) };
  },
});
createWorker({ agents: [refunds, pager] });
expectTypeOf(await client.result((await client.start(pager, { page: 1 })).id)).toEqualTypeOf<{ rows: number }>();
// @ts-expect-error: the agent takes other input.
await client.start(pager, 1);
