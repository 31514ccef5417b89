/** What the picture of a hold's drain is drawn from. A hold's page and its review share these shapes. */
import { z } from "zod";
import { count, ms, time, uuid } from "@/lib/contract/shared/answers";

const step = z.object({ ms: ms.describe("Since the hold's `requestedAt`."), runs: count });
export type CurveStep = z.infer<typeof step>;

const steps = z.array(step);
const ifOld = "Null in a review that version 0.1.0 stored.";

export const drainCurve = z
  .object({
    going: steps.describe("Runs whose stop had not been committed, and runs that an operator was advancing."),
    overdue: steps.nullable().describe(`Those of the going runs that were past their own deadlines. ${ifOld}`),
    inDoubt: steps.nullable().describe(`Runs that had stopped, but whose stop was in doubt. ${ifOld}`),
    released: steps.describe("Runs that had stopped and been let go again."),
    sampled: z
      .boolean()
      .describe(
        "Close steps were merged into the highest of them, so a count may be a little too high, never too low.",
      ),
  })
  .describe(
    "How many of all the hold's runs were in each state. A count is 0 before its first step, and lasts until the next.",
  )
  .meta({ id: "DrainCurve" });
export type DrainCurve = z.infer<typeof drainCurve>;

export const drainedEffect = z
  .object({
    operationId: uuid,
    name: z.string(),
    startedAt: time,
    endedAt: time.nullable().describe("When it ended, or when it became unknown. Null while it is in flight."),
    outcome: z.enum(["in_flight", "succeeded", "failed", "unknown"]),
    settled: z.boolean().optional().describe("True if it became unknown, and is unknown no longer."),
  })
  .describe("An effect that was in flight during a pause.");
export type DrainedEffect = z.infer<typeof drainedEffect>;

const leak = z.object({
  name: z.string(),
  at: time.describe("When the worker reported it."),
  operationId: uuid.nullable().describe("The effect that landed late. Null for a write from outside `ctx`."),
});
export type Leak = z.infer<typeof leak>;

/** What one run did to other systems during its pause, and after it. */
export const laneWrites = z.object({
  effects: z.array(drainedEffect).describe("The last few effects to end."),
  leaks: z.array(leak).describe("The first few writes that landed after the stop."),
});
export type LaneWrites = z.infer<typeof laneWrites>;
