import { type Context, defineAgent } from "pausepoint/sdk";

interface Input {
  items: number;
  pace?: number;
}

interface Counting {
  items: number;
  pace: number;
  counted: number;
}

const common = { name: "drifted-state", drill: { input: { items: 4, pace: 0.5 } } };
const start = ({ items, pace = 1 }: Input): Counting => ({ items, pace, counted: 0 });

async function count({ items, pace, counted }: Counting, ctx: Context, version: number): Promise<number> {
  ctx.progress({ done: counted, total: items, note: `Counting stock under version ${version}` });
  await ctx.sleep("count", 3000 * pace);
  return counted + 1;
}

/** The version that is running when the trouble starts. Its total is a number. */
export const driftedState = () =>
  defineAgent({
    ...common,
    init: (input: Input) => ({ ...start(input), total: 0 }),

    async step(state, ctx) {
      if (state.counted === state.items) return ctx.done(state.total);
      return { ...state, counted: await count(state, ctx, 1), total: state.total + 250 };
    },
  });

/**
 * A checkpoint that has drifted from the runner. The total now has a currency, but the migration reads a field that
 * version 1 never had. Caught: the run is blocked with `checkpoint_invalid`, and its stored bytes stay as they were,
 * for a roll-back or a mended migration to take up.
 */
export const driftedStateUpgraded = () =>
  defineAgent({
    ...common,
    version: 2,
    migrate: {
      2: (old: { total: number; shop: { currency: string } }) => ({
        ...old,
        total: { cents: old.total, currency: old.shop.currency },
      }),
    },
    init: (input: Input) => ({ ...start(input), total: { cents: 0, currency: "USD" } }),

    async step(state, ctx) {
      if (state.counted === state.items) return ctx.done(state.total);
      const total = { ...state.total, cents: state.total.cents + 250 };
      return { ...state, counted: await count(state, ctx, 2), total };
    },
  });
