import { setTimeout as delay } from "node:timers/promises";
import { defineAgent, type LeaseHandle } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";
import { scripted } from "../support/stand-in.ts";

/** Copies a table in batches, under a lock. Each write is slow, so a pause has something to drain. */
export const migration = (receiver: Receiver) =>
  defineAgent({
    name: "migration",
    drill: { input: { batches: 3, pace: 0.4 } },
    leases: { table: receiver.lock(15_000, "release") },

    init: ({ batches, table = "customers", pace = 1 }: { batches: number; table?: string; pace?: number }) => ({
      table,
      batches,
      pace,
      copied: 0,
      rows: 0,
      lock: null as LeaseHandle<number> | null,
    }),

    async step(state, ctx) {
      const { table, batches, copied, pace } = state;
      // Each run has a copy of the table to itself, so that any number of them can be watched at once.
      if (!state.lock) return { ...state, lock: await ctx.lease("lock", "table", { name: `${table}-${ctx.runId}` }) };
      const { lock } = state;
      if (copied === batches) {
        await ctx.release("unlock", lock);
        return ctx.done({ table, rows: state.rows });
      }

      const batch = copied + 1;
      const seed = `${table} ${batch}`;
      ctx.progress({ done: copied, total: batches, note: `${state.rows} rows of ${table} copied` });
      const read = (signal: AbortSignal) =>
        delay(scripted(seed, 400, 1200) * pace, scripted(seed, 800, 1000), { signal });
      const rows = await ctx.call("read", ({ signal }) => read(signal), {
        label: "Read a batch",
        details: { table, batch },
      });

      const write = { account: "warehouse", ref: `batch-${batch}`, runId: ctx.runId };
      const delayMs = scripted(`${seed} write`, 3000, 6500) * pace;
      await ctx.effect(
        "write",
        ({ idempotencyKey: requestId, signal }) =>
          receiver.post({ ...write, body: { rows, lockToken: ctx.leaseValue(lock) }, requestId, delayMs }, signal),
        {
          reconcile: ({ idempotencyKey }) => receiver.reconcile(idempotencyKey),
          label: "Write a batch",
          details: { table, batch, rows },
        },
      );

      await ctx.sleep("throttle", 500 * pace);
      return { ...state, copied: batch, rows: state.rows + rows };
    },
  });
