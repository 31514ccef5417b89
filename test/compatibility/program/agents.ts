// Written against 0.1.0, as a user's program would be. Do not change it to suit a later SDK.
import { defineAgent, type LeaseDefinition, type LeaseHandle, notPerformed } from "pausepoint-sdk";

async function ask<Answer = string>(method: string, path: string, signal?: AbortSignal): Promise<Answer> {
  const response = await fetch(`${process.env.OUTSIDE_URL}${path}`, { method, signal });
  if (!response.ok) throw notPerformed(new Error(`${path} answered ${response.status}`));
  return (await response.json()) as Answer;
}

const read = (name: string, signal: AbortSignal) => ask("GET", `/do/${name}`, signal);
const write = (name: string, key: string) => ask("POST", `/do/${name}?key=${key}`);

/** Looks an order up, pays it, and then checks the payment, in one step. */
export const payer = defineAgent({
  name: "payer",
  init: (input: { order: string }) => ({ order: input.order, began: new Date(0), tags: new Set(["new"]) }),
  async step({ order, began, tags }, ctx) {
    ctx.progress({ note: "paying" });
    await ctx.call("look", ({ signal }) => read(`look-${order}`, signal));
    const receipt = await ctx.effect("pay", ({ idempotencyKey }) => write(`pay-${order}`, idempotencyKey), {
      label: "pay",
      details: { order },
    });
    await ctx.sleep("settle", 10);
    await ctx.call("check", ({ signal }) => read(`check-${order}`, signal));
    return ctx.done({ receipt, began, tags });
  },
});

/** Has a child pay each order that it is sent. */
export const dispatcher = defineAgent({
  name: "dispatcher",
  init: () => ({ receipts: [] as string[] }),
  async step({ receipts }, ctx) {
    const { body: order } = await ctx.receive<string | null>("order");
    if (order === null) return ctx.done(receipts);
    const { receipt } = await ctx.join("paid", await ctx.spawn("child", payer, { order }));
    return { receipts: [...receipts, receipt] };
  },
});

const TTL_MS = 60_000;
const changeLock = (action: string, holder: string) =>
  ask<number | null>("POST", `/lock/${action}?key=${holder}&ttlMs=${TTL_MS}`);

const lock: LeaseDefinition<undefined, number | null> = {
  ttlMs: TTL_MS,
  onPause: "release",
  acquire: (_, { leaseId }) => changeLock("acquire", leaseId),
  renew: async (_, { leaseId }) => ({ held: (await changeLock("renew", leaseId)) !== null }),
  release: (_, { leaseId }) => changeLock("release", leaseId),
};

/** Writes under a lock, with the lock's present token. */
export const locker = defineAgent({
  name: "locker",
  leases: { lock },
  init: (): { lease?: LeaseHandle<number | null> } => ({}),
  async step({ lease }, ctx) {
    if (!lease) return { lease: await ctx.lease("take", "lock") };
    await ctx.call("plan", ({ signal }) => read("plan", signal));
    await ctx.effect("write", ({ idempotencyKey }) => write(`write-${ctx.leaseValue(lease)}`, idempotencyKey));
    await ctx.release("give back", lease);
    return ctx.done();
  },
});
