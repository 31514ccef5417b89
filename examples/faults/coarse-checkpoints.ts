import { defineAgent } from "pausepoint/sdk";
import { askModel, modelCall } from "../support/stand-in.ts";

/**
 * Checkpoints too far apart. Ten chapters are written inside one call, so nothing is saved until the last.
 * Caught: the run is marked once its work at risk passes `gapWarnMs`, and each pause records what it threw away.
 * The cure is a call, or a step, for each chapter.
 */
export const coarseCheckpoints = () =>
  defineAgent({
    name: "coarse-checkpoints",
    gapWarnMs: 10_000,
    drill: { input: { pace: 0.2 } },
    init: ({ pace = 1 }: { pace?: number }) => ({ pace }),

    async step({ pace }, ctx) {
      ctx.progress({ note: "Writing ten chapters in one call. A pause loses them all." });
      const script = { prompt: "Write ten chapters.", reply: "Chapter. ".repeat(10), ms: 90_000 * pace };
      const book = await ctx.call("book", ({ signal }) => askModel(script, signal), modelCall("Write the whole book"));
      return ctx.done({ characters: book.text.length });
    },
  });
