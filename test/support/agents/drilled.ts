import { createWorker } from "pausepoint/sdk";
import { agent, ask, read, write } from "./outside";

const { BUILD, VERSION = "1", MIGRATION, EFFECT_KEY = "write" } = process.env;
const MINUTE = 60_000;
const LEASE_MS = Number(process.env.LEASE_MS ?? MINUTE);
/** So generous that a busy machine fails none of a drill's checks. */
const budget = { signalMs: MINUTE, drainMs: MINUTE, checkpointMs: MINUTE };

const migrations = {
  sound: { 2: (old) => old },
  broken: {
    2: () => {
      throw new Error("this migration has a bug");
    },
  },
};

/** The test decides how long each part lasts, by stalling it. */
const payer = agent(
  "payer",
  async ({ tag }, ctx) => {
    await ctx.call("think", read(`think ${tag}`));
    await ctx.effect(EFFECT_KEY, write(`write ${tag} ${ctx.isDrill ? "in a drill" : "for real"}`));
    await ctx.call("confirm", read(`confirm ${tag}`));
    return ctx.done();
  },
  { budget, version: Number(VERSION), migrate: migrations[MIGRATION], drill: { input: { tag: "drill" } } },
);

const use = (action, leaseId) => ask("POST", `/lock/${action}?key=${leaseId}&ttlMs=${LEASE_MS}`);

/** Unless a test shortens the lease, only the test can take the other system's lock away. */
const locker = agent(
  "locker",
  async ({ lease }, ctx) => {
    if (!lease) return { lease: await ctx.lease("take", "lock") };
    await ctx.call("think", read("think"));
    return ctx.done();
  },
  {
    budget,
    drill: { input: {} },
    leases: {
      lock: {
        ttlMs: LEASE_MS,
        onPause: "renew",
        acquire: (_, { leaseId }) => use("acquire", leaseId),
        renew: async (_, { leaseId }) => ({ held: (await use("renew", leaseId)) !== null }),
        release: (_, { leaseId }) => use("release", leaseId),
      },
    },
  },
);

/** Its one effect is at the very start, so a synthetic drill's first pause always meets it. */
const shipper = agent(
  "shipper",
  async ({ parcel }, ctx) => {
    await ctx.effect("ship", write(`ship ${parcel}`));
    await ctx.call("track", read(`track ${parcel}`));
    await ctx.effect("bill", write(`bill ${parcel}`));
    return ctx.done();
  },
  { budget, drill: { input: { parcel: "sample" } } },
);

/** Its step waits outside ctx before it shows any progress, on each resume too. */
const dawdler = agent(
  "dawdler",
  async (_, ctx) => {
    await read("dawdle")();
    await ctx.call("think", read("think"));
    return ctx.done();
  },
  { budget },
);

const tipper = agent(
  "tipper",
  async (_, ctx) => {
    await ctx.effect("tip", write("tip")).catch(() => {});
    await ctx.call("think", read("think"));
    return ctx.done();
  },
  { budget },
);

const undeclared = agent("undeclared", (_, ctx) => ctx.done());

const worker = createWorker({ agents: [payer, locker, shipper, dawdler, tipper, undeclared], build: BUILD });
await worker.start();
process.once("SIGTERM", () => worker.stop());
process.send?.("ready");
