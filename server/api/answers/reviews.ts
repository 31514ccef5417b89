import { z } from "zod";
import { drillStatuses } from "@/lib/domain/assurance/drills/types";
import type { DrainedEffect, FindingCode, HoldReport } from "@/lib/domain/assurance/reviews/report";
import { holdOutcomes } from "@/lib/domain/assurance/reviews/report";
import type {
  FixCheck,
  FollowUps,
  HistoryRow,
  Review,
  ReviewAction,
  ReviewNote,
} from "@/lib/domain/assurance/reviews/views";
import { historyOutcomes } from "@/lib/domain/assurance/reviews/views";
import { actor, budget, count, describes, ms, openCode, time, uuid } from "./common";
import { hold, scope } from "./holds";
import { pause } from "./runs";

const findingCode = openCode<FindingCode>("A rule that the hold broke, such as `slow_drain`");
const reviewStatus = z.enum(["none", "open", "closed"]);
const ofRun = { runId: uuid, agent: z.string() };

const header = z
  .object({ id: uuid, scope, reason: z.string().nullable(), source: hold.shape.source, placedBy: actor })
  .extend({ requestedAt: time, createdAt: time, releasedAt: time.nullable(), releasedBy: actor.nullable() })
  .meta({ id: "ReviewedHold" });

const effect = describes<DrainedEffect>()(
  z.object({
    operationId: uuid,
    name: z.string(),
    startedAt: time,
    endedAt: time.nullable(),
    outcome: z.enum(["in_flight", "succeeded", "failed", "unknown"]),
  }),
);

const figures = z.object({
  budget,
  signalledAt: time.nullable(),
  drainedAt: time.nullable(),
  stoppedAt: time.nullable(),
  totalMs: ms.nullable().describe("From the request for the hold until its slowest run had stopped"),
  heldMs: ms.nullable(),
  runs: z.object({
    total: count,
    pausing: count,
    overdue: count,
    inDoubt: count,
    idle: count,
    finished: count,
    killed: count,
  }),
  workLostMs: ms,
  abortedCalls: count,
  effects: z.object({ drained: count, unknown: count, leaked: count }),
  resume: z
    .object({ succeeded: count, failed: count, interrupted: count, waiting: count, held: count })
    .extend({ slowestMs: ms.nullable() }),
});

const finding = z
  .object({
    code: findingCode,
    severity: z.enum(["failure", "warning"]),
    title: z.string(),
    message: z.string().describe("What happened"),
    advice: z.string().describe("What to change"),
    runs: count,
    agents: z.array(z.string()),
    evidence: z.array(z.object({ ...ofRun, at: time, operationId: uuid.nullable(), text: z.string() })),
  })
  .meta({ id: "Finding" });

const comparison = z.object({
  agent: z.string(),
  totalMs: ms.nullable(),
  earlier: z.object({ count, p50Ms: ms, p95Ms: ms, maxMs: ms, overdue: count }).nullable(),
  holds: z.array(z.object({ holdId: uuid, at: time, totalMs: ms, overdue: z.boolean() })),
});

const lane = z.object({
  ...ofRun,
  worker: z.string().nullable(),
  pause,
  ended: z.object({ at: time, status: z.enum(["completed", "failed", "killed"]) }).nullable(),
  effects: z.array(effect),
});

const tally = z
  .object({ at: time, pausing: count, stopped: count, resuming: count, resumed: count })
  .extend({ resumeFailed: count, interrupted: count, ended: count });

const report = describes<HoldReport>()(
  z.object({
    hold: header,
    asOf: time,
    outcome: z.enum(holdOutcomes),
    agents: z.array(z.object({ name: z.string(), runs: count, totalMs: ms.nullable(), overdue: z.boolean() })),
    figures,
    criticalRun: hold.shape.criticalRun,
    findings: z.array(finding),
    slowest: z
      .object({ ...ofRun, totalMs: ms.nullable(), phase: z.enum(["signal", "drain", "checkpoint"]) })
      .extend({ effect: effect.nullable() })
      .nullable(),
    comparisons: z.array(comparison),
    lanes: z.array(lane).describe("The slowest runs, and those that findings cite"),
    replay: z.object({ tallies: z.array(tally), sampled: z.boolean() }),
  }),
);

const versioned = { text: z.string(), version: count, editedBy: actor.nullable() };
const item = { id: uuid, ...versioned, createdBy: actor, createdAt: time };

export const reviewNote = describes<ReviewNote>()(z.object({ ...item, at: time }).meta({ id: "ReviewNote" }));

export const actionItem = describes<ReviewAction>()(
  z
    .object({ ...item, holdId: uuid, owner: z.string().nullable(), link: z.string().nullable() })
    .extend({ doneAt: time.nullable() })
    .meta({ id: "ActionItem" }),
);

export const removed = z.object({ id: uuid });

const fixCheck = describes<FixCheck>()(
  z.object({
    drillId: uuid,
    agent: z.string(),
    kind: z.enum(["live", "synthetic", "restore"]),
    status: z.enum(drillStatuses).describe("Passed only if the drill passed, and so did each of the findings"),
    drillStatus: z.enum(drillStatuses),
    findings: z.array(
      z.object({
        code: openCode<FindingCode>("Which finding it is"),
        title: z.string(),
        result: z.enum(["passed", "failed", "not_exercised"]),
        message: z.string(),
      }),
    ),
    summary: z.string().nullable(),
    startedBy: actor,
    startedAt: time,
  }),
);

export const review = describes<Review>()(
  report
    .extend({
      status: reviewStatus,
      openedAt: time.nullable(),
      openedBy: actor.nullable(),
      closedAt: time.nullable(),
      closedBy: actor.nullable(),
      summary: z.object(versioned),
      notes: z.array(reviewNote),
      actions: z.array(actionItem),
      checks: z.array(fixCheck).describe("Newest first"),
    })
    .meta({ id: "Review" }),
);

export const historyRow = describes<HistoryRow>()(
  z
    .object({
      id: uuid,
      kind: z.enum(["hold", "kill"]),
      createdAt: time,
      scope,
      reason: z.string().nullable(),
      source: hold.shape.source,
      by: actor,
      agents: z.array(z.string()),
      outcome: z.enum(historyOutcomes).nullable().describe("Null until a new hold has its first report"),
      runs: count.nullable(),
      workLostMs: ms.nullable(),
      totalMs: ms.nullable(),
      budgetMs: ms.nullable().describe("Of the run by which the hold is judged"),
      overBudget: z.boolean().describe("One of its runs went over its own budget"),
      releasedAt: time.nullable(),
      findings: z.array(findingCode),
      review: reviewStatus,
      holdId: uuid.nullable().describe("Its own id, or for a kill the hold that its runs were under"),
    })
    .meta({ id: "HistoryRow" }),
);

export const followUps = describes<FollowUps>()(
  z.object({
    reviews: z.object({
      items: z.array(z.object({ hold: header, openedAt: time, openedBy: actor, findings: z.array(findingCode) })),
      total: count,
    }),
    actions: z.object({ items: z.array(actionItem.extend({ hold: header })), total: count }),
    recurring: z.object({
      items: z.array(z.object({ code: findingCode, agent: z.string(), holds: count, lastHoldId: uuid, lastAt: time })),
      days: count,
    }),
  }),
);
