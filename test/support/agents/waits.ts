import { agent, ask, named, read, write } from "./outside";

const listener = agent("listener", async ({ heard = [], timeoutMs }, ctx) => {
  const message = await ctx.receive("next", { timeoutMs });
  if (message === undefined || message.body === "bye") return ctx.done(heard);
  await ctx.call("think", read(`think ${message.body}`));
  await ctx.effect("reply", write(`reply ${message.body}`));
  return { heard: [...heard, message.body] };
});

/** Spawns a line of descendants, the last of which is a payer. */
const parent = agent("parent", async ({ depth, slowSpawn }, ctx) => {
  if (slowSpawn) await ctx.call("plan", read("plan"));
  const child = await (depth > 1
    ? ctx.spawn("child", named("parent"), { depth: depth - 1 })
    : ctx.spawn("child", named("payer")));
  return ctx.done(await ctx.join("result", child).catch((error) => error.name));
});

/** So long that no busy machine lets a lease lapse. A test that needs a renewal moves the clock, or sets this. */
const TTL_MS = Number(process.env.LEASE_MS ?? 600_000);

function lock(onPause: string) {
  const use = (action: string, leaseId: string) => ask("POST", `/lock/${action}?key=${leaseId}&ttlMs=${TTL_MS}`);
  return {
    ttlMs: TTL_MS,
    onPause,
    async acquire(_, { leaseId }) {
      const token = await use("acquire", leaseId);
      if (token === null) throw new Error("Somebody else has the lock");
      return token;
    },
    renew: async (_, { leaseId }) => ({ held: (await use("renew", leaseId)) !== null }),
    release: (_, { leaseId }) => use("release", leaseId),
  };
}

const locker = agent(
  "locker",
  async ({ policy, lease }, ctx) => {
    if (!lease) return { lease: await ctx.lease("take", policy) };
    await ctx.call("think", read("think"));
    await ctx.effect("write", write(`write with token ${ctx.leaseValue(lease)}`));
    return ctx.done();
  },
  { leases: { renew: lock("renew"), release: lock("release") } },
);

/** Takes the one lock, writes and releases it, and then takes it as another lease. */
const relocker = agent(
  "relocker",
  async ({ lease, isSecond }, ctx) => {
    if (!lease) return { lease: await ctx.lease("take", "renew"), isSecond };
    if (isSecond) return ctx.done(await ctx.call("think", read("think")));
    await ctx.effect("write", write(`write with token ${ctx.leaseValue(lease)}`));
    await ctx.release("let go", lease);
    return { isSecond: true };
  },
  { leases: { renew: lock("renew") } },
);

/** Never ends by itself. It holds a lease, keeps one child's id for the end, and has a state that is stored as deltas. */
const steward = agent(
  "steward",
  async (state, ctx) => {
    const { at = 0, lease, child } = state;
    if (!lease) {
      const child = await ctx.spawn("remembered", named("counter"), { to: 1, tag: "-remembered" });
      return { child, lease: await ctx.lease("take", "release"), notes: "Some notes. ".repeat(2000) };
    }
    if (at < 3) await ctx.join("done", await ctx.spawn("forgotten", named("counter"), { to: 1, tag: `-child${at}` }));
    await ctx.effect("write", write(`write ${at}`));
    ctx.emit(at);
    if (at < 20) return { ...state, at: at + 1 };
    await ctx.receive("go on");
    await ctx.effect("last", write(`last with token ${ctx.leaseValue(lease)}`));
    return ctx.done({ fromChild: await ctx.join("at last", child), letters: state.notes.length });
  },
  { leases: { release: lock("release") } },
);

export const waitAgents = [steward, listener, parent, locker, relocker];
