import { agent, read, write } from "./outside";

const { VERSION = "1", MIGRATION = "sound", REPLAYS, EFFECT_KEY = "write" } = process.env;

const migrations = {
  sound: { 2: ({ at, ...rest }) => ({ ...rest, next: at }) },
  none: {},
  broken: {
    2: () => {
      throw new Error("this migration has a bug");
    },
  },
};

const field = VERSION === "1" ? "at" : "next";

/** Version 2 calls its counter `next`. */
export const versioned = agent(
  "versioned",
  async (state, ctx) => {
    const { [field]: at, to, tag = "", restMs } = state;
    if (at === to) return ctx.done({ at, version: Number(VERSION) });
    await ctx.call("think", read(`think${tag} ${at}`));
    await ctx.effect(EFFECT_KEY, write(`write${tag} ${at}`));
    await ctx.call("confirm", read(`confirm${tag} ${at}`));
    if (restMs) await ctx.sleep("rest", restMs);
    return { ...state, [field]: at + 1 };
  },
  {
    version: Number(VERSION),
    init: (input) => ({ ...input, [field]: 0 }),
    ...(VERSION === "2" && { migrate: migrations[MIGRATION], replays: REPLAYS ? [1] : [] }),
  },
);
