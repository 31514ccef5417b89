import { defineAgent } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";

/**
 * Writes that land after the pause. The export takes longer than the drain's share and ignores its signal, and the
 * audit line bypasses the SDK. Caught: the export is aborted and becomes unknown, its late result is shown as a leak,
 * and the audit line is reported as an untracked write.
 */
export const lateWrite = (receiver: Receiver) =>
  defineAgent({
    name: "late-write",
    overrun: "abort",
    budget: { drainMs: 3000 },
    drill: { input: { exports: 1, pace: 0.5 } },
    init: ({ exports, pace = 1 }: { exports: number; pace?: number }) => ({ exports, pace, exported: 0 }),

    async step(state, ctx) {
      if (state.exported === state.exports) return ctx.done({ exported: state.exported });
      ctx.progress({ done: state.exported, total: state.exports, note: "Each export outlasts the drain's 3 s." });
      const posting = { ref: `export-${state.exported + 1}`, runId: ctx.runId };
      await receiver.post({ ...posting, account: "audit" });
      const slowWrite = () => receiver.post({ ...posting, account: "exports", delayMs: 20_000 * state.pace });
      await ctx.effect("export", slowWrite, { label: "Export the accounts" });
      return { ...state, exported: state.exported + 1 };
    },
  });
