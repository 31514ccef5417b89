import { defineAgent, type LeaseHandle } from "pausepoint/sdk";
import type { Receiver } from "../receiver/client.ts";

/**
 * A lease that expires while paused. The reservation lasts 6 s, less than almost any pause.
 * Prevented: a worker keeps renewing it while the run is paused. Caught: if no worker is left to do so, the resume
 * is blocked with `lease_lost` before any seat is booked without it.
 */
export const expiringLease = (receiver: Receiver) =>
  defineAgent({
    name: "expiring-lease",
    leases: { reservation: receiver.lock(6000, "renew") },
    drill: { input: { seats: 3, pace: 0.4 } },

    init: ({ seats, pace = 1 }: { seats: number; pace?: number }) => ({
      seats,
      pace,
      booked: 0,
      reservation: null as LeaseHandle<number> | null,
    }),

    async step(state, ctx) {
      if (!state.reservation) {
        return { ...state, reservation: await ctx.lease("reserve", "reservation", { name: `row-${ctx.runId}` }) };
      }
      // The reservation is released when the run ends.
      if (state.booked === state.seats) return ctx.done({ booked: state.booked });
      ctx.progress({ done: state.booked, total: state.seats, note: "Booking under a reservation that lasts 6 s" });
      const seat = { account: "bookings", ref: `seat-${state.booked + 1}`, runId: ctx.runId };
      await ctx.effect("book", ({ idempotencyKey }) => receiver.post({ ...seat, idempotencyKey }), {
        idempotent: true,
        label: `Book ${seat.ref}`,
      });
      await ctx.sleep("rest", 5000 * state.pace);
      return { ...state, booked: state.booked + 1 };
    },
  });
