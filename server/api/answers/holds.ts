import { z } from "zod";
import type { Hold, Scope } from "@/sdk/src/protocol";
import { actor, budget, count, describes, labels, time, uuid } from "./common";

export const scope = describes<Scope>()(
  z
    .union([
      z.object({ runIds: z.array(uuid) }),
      z.object({ agent: z.string() }),
      z.object({ labels }),
      z.object({ all: z.literal(true) }),
    ])
    .meta({ id: "Scope" }),
);

const criticalRun = z.object({
  runId: uuid,
  agent: z.string(),
  budget,
  requestedAt: time,
  signalledAt: time.nullable(),
  drainedAt: time.nullable(),
  stoppedAt: time.nullable(),
  overdue: z.boolean(),
});

export const hold = describes<Hold>()(
  z
    .object({
      id: uuid,
      scope,
      reason: z.string().nullable(),
      source: z.enum(["operator", "api", "drill", "alert"]),
      placedBy: actor,
      requestedAt: time.describe("When the request for it reached the server. Its runs' budgets start here"),
      createdAt: time.describe("When it took effect"),
      endsAt: time.nullable(),
      runsPerSecond: z.number().nullable().describe("Set while it lets its runs go on a ramp"),
      releasedAt: time.nullable(),
      releasedBy: actor.nullable(),
      counts: z.object({
        total: count.describe("Unfinished runs that it covers now: pausing, paused and blocked"),
        pausing: count,
        paused: count,
        blocked: count,
        finished: count,
        released: count,
      }),
      budget,
      stoppedAt: time.nullable().describe("When the last of the runs that it first found had stopped"),
      overdue: z.boolean().describe("One of its runs is still pausing past its budget"),
      overBudget: count.describe("Runs that took, or have so far taken, longer than their own budgets"),
      criticalRun: criticalRun
        .nullable()
        .describe("The run that is furthest over its budget; else the one whose deadline is next; else the slowest"),
      inDoubt: count.describe("Runs under it whose stop is in doubt, those that ended under it included"),
      unconfirmed: count.describe("Held runs that count as stopped only because their worker timed out"),
      leaking: count.describe("Held runs that have had a leak since it was requested"),
    })
    .meta({ id: "Hold" }),
);
