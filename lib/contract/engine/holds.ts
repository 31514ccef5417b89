import { z } from "zod";
import { actor, count, pageOf, time, uuid } from "@/lib/contract/shared/answers";
import {
  agentName,
  expected,
  id,
  ids,
  instant,
  labels,
  mendedReason,
  pageLimit,
  resumeReason,
  text,
  timeCursor,
} from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { limits, type Scope } from "@/sdk/src/protocol";
import { pause } from "./pauses";
import { runLabels } from "./runs";
import { budget } from "./settings";

export const scope = z
  .union([
    z.object({ runIds: z.array(uuid) }),
    z.object({ agent: z.string() }),
    z.object({ labels: runLabels }),
    z.object({ all: z.literal(true) }),
    z.object({ allProjects: z.literal(true) }),
    z.object({ agent: z.string(), labels: runLabels }),
    z.object({ effect: z.string() }),
    z.object({ effect: z.string(), agent: z.string() }),
    z.object({ effect: z.string(), labels: runLabels }),
    z.object({ effect: z.string(), agent: z.string(), labels: runLabels }),
  ])
  .meta({ id: "Scope" });

export const effectName = text(limits.textLength).min(1).describe("An effect's label, or its key if it has none.");

/** One object with optional fields, not a union, so that an error names the field that is wrong. */
export const scopeInput = z
  .strictObject({
    runIds: ids.optional(),
    agent: agentName.optional(),
    labels: labels.refine((given) => Object.keys(given).length > 0, "must name at least one label").optional(),
    effect: effectName.optional(),
    all: z.literal(true).optional().describe("Every run of this project."),
    allProjects: z.literal(true).optional().describe("Every run of every project, including projects created later."),
  })
  .transform((given, context): Scope => {
    const { runIds, agent, labels, effect, all, allProjects } = given;
    const joined = { ...(agent && { agent }), ...(labels && { labels }), ...(effect && { effect }) };
    const scopes = [
      runIds && { runIds },
      Object.keys(joined).length > 0 && (joined as Scope),
      all && { all },
      allProjects && { allProjects },
    ].filter((one) => typeof one === "object");
    if (scopes[0] && scopes.length === 1) return scopes[0];
    context.addIssue("must have exactly one of runIds, all and allProjects, or else any of agent, labels and effect");
    return z.NEVER;
  }) as z.ZodType<Scope, Scope>;

export const holdSource = z.enum(["operator", "api", "drill", "alert", "rule"]);

export const holdCounts = z.object({
  total: count.describe("Unfinished runs that the hold covers now: the sum of `pausing`, `paused` and `blocked`."),
  pausing: count,
  paused: count,
  blocked: count,
  finished: count.describe("Runs that finished while the hold covered them."),
  released: count.describe("Runs that have been released from the hold."),
  attached: count.describe(
    "How many of `total` are attached. The hold stops only their tools, and they have no checkpoints.",
  ),
});

export const criticalRun = pause
  .pick({ runId: true, budget: true, requestedAt: true, signalledAt: true, drainedAt: true, stoppedAt: true })
  .extend({ overdue: pause.shape.overdue, agent: z.string() })
  .describe("One run's pause under a hold, with that run's own budget.");

const holdPart = z.object({
  project: z.string(),
  counts: holdCounts,
  stoppedAt: time.nullable(),
  releasedAt: time.nullable(),
  overdue: z.boolean(),
  inDoubt: count,
});

export const hold = z
  .object({
    id: uuid,
    scope,
    reason: z.string().nullable(),
    source: holdSource,
    locked: z.boolean().describe("Only an admin may change it, release runs from it, or advance them."),
    placedBy: actor,
    requestedAt: time.describe("When the request for it reached the server. Its runs' budgets start here."),
    createdAt: time.describe("When it took effect. The gate has admitted no effect of its runs since."),
    endsAt: time.nullable().describe("It is released automatically at this time."),
    runsPerSecond: z.number().nullable().describe("Set while it releases its runs on a ramp."),
    releasedAt: time.nullable(),
    releasedBy: actor.nullable(),
    releaseReason: z
      .string()
      .nullable()
      .describe("Why it was released. While it stands: why its ramp was started, or else why runs were last released."),
    counts: holdCounts,
    budget: budget.describe("The largest budget among its runs' pauses, or else the fleet's target."),
    stoppedAt: time
      .nullable()
      .describe("When the last of the runs that it covered at the start had stopped. Null until then."),
    overdue: z.boolean().describe("One of its runs is still pausing past its budget."),
    overBudget: count.describe("Runs that took, or have so far taken, longer than their own budgets."),
    criticalRun: criticalRun
      .nullable()
      .describe(
        "The run that is furthest over its budget; else the one whose deadline is next; else the slowest. The answer to placing a hold on over 500 working runs may leave it null.",
      ),
    calledOff: count.describe(
      "Attached runs that were released while an effect was still open. They never stopped, although `stoppedAt` is set.",
    ),
    inDoubt: count.describe(
      "Its runs whose stop is in doubt, including those that finished while it stood. Zero once it is released.",
    ),
    unconfirmed: count.describe("Held runs that count as stopped only because their worker timed out."),
    leaking: count.describe("Held runs that have had a leak since it was requested."),
    attemptsInFlight: count
      .optional()
      .describe("Of a hold on an effect: attempts at it that were admitted before the hold, and have not ended."),
    parts: z
      .array(holdPart)
      .optional()
      .describe("Of a hold on all projects: each project that you have a role in. The other figures add these up."),
  })
  .meta({ id: "Hold" });

export const oneHold = z.strictObject({ holdId: id });

export const holdOperations = {
  placeHold: {
    route: "POST /holds",
    summary: "Pause runs",
    input: z.strictObject({
      scope: scopeInput,
      reason: mendedReason.nullish().transform((text) => text || null),
      endsAt: instant.nullish(),
      locked: z.boolean().optional().describe("Only an admin may place a locked hold, or change or release it."),
    }),
    answer: hold,
    status: 201,
  },
  listHolds: {
    route: "GET /holds",
    summary: "List holds, newest first",
    input: z.object({ standing: z.enum(["true", "false"]).optional(), limit: pageLimit(50, 200), cursor: timeCursor }),
    answer: pageOf(hold),
  },
  getHold: { route: "GET /holds/{holdId}", summary: "Get a hold", input: oneHold, answer: hold },
  amendHold: {
    route: "PATCH /holds/{holdId}",
    summary: "Change a reason, an end time or a lock",
    input: z.strictObject({
      holdId: id,
      reason: mendedReason.nullish(),
      endsAt: instant.nullish(),
      locked: z.boolean().optional(),
      expected: expected({ reason: z.string().nullable(), endsAt: time.nullable(), locked: z.boolean() }),
    }),
    answer: hold,
  },
  releaseHold: {
    route: "POST /holds/{holdId}/release",
    summary: "Resume all, some first, or on a ramp",
    input: z.strictObject({
      holdId: id,
      runIds: ids.optional(),
      runsPerSecond: z.number().min(0.001).max(100_000).optional(),
      clearEndTime: z
        .boolean()
        .optional()
        .describe("With `runsPerSecond`: removes the hold's end time, which would otherwise cut a longer ramp short."),
      reason: resumeReason,
    }),
    answer: hold,
  },
} satisfies Operations;
