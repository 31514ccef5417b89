/** What the records say of one hold. A report is stored whole, so that it outlives the runs that it was built from. */
import { z } from "zod";
import { drainCurve, drainedEffect, laneWrites } from "@/lib/contract/engine/drain";
import { hold } from "@/lib/contract/engine/holds";
import { pause, phase } from "@/lib/contract/engine/pauses";
import { budget } from "@/lib/contract/engine/settings";
import { count, ms, openCode, spread, time, uuid } from "@/lib/contract/shared/answers";
import { finishedStatuses } from "@/sdk/src/protocol";
import { findingCodes, holdOutcomes } from "./codes";
import { leadUp } from "./lead-up";

const ofRun = { runId: uuid, agent: z.string() };

export const reviewedHold = hold
  .pick({
    id: true,
    scope: true,
    reason: true,
    source: true,
    placedBy: true,
    requestedAt: true,
    createdAt: true,
    releasedAt: true,
    releasedBy: true,
    releaseReason: true,
  })
  .meta({ id: "ReviewedHold" });

export const findingCode = openCode(
  findingCodes,
  "What went wrong under the hold, or before it, such as `slow_drain`.",
);

const evidence = z.object({ ...ofRun, at: time, operationId: uuid.nullable(), text: z.string() });
export type Evidence = z.infer<typeof evidence>;

const finding = z
  .object({
    code: findingCode,
    severity: z
      .enum(["failure", "warning"])
      .describe(
        "`failure`: something was lost, leaked or left stuck. `warning`: it cost time, or came before the pause.",
      ),
    title: z.string(),
    message: z.string().describe("What happened."),
    advice: z.string().describe("What to change."),
    runs: count.describe("How many runs it concerns."),
    agents: z.array(z.string()).describe("The agents of those runs."),
    evidence: z.array(evidence).describe("The worst few cases."),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof finding>;

const phaseEnd = time.nullable().describe("When the slowest run reached this point. Null until then.");

const figures = z.object({
  budget: budget.describe("The largest among its runs. Each run is judged against its own: see `criticalRun`."),
  signalledAt: phaseEnd,
  drainedAt: phaseEnd,
  stoppedAt: phaseEnd,
  totalMs: ms
    .nullable()
    .describe(
      "From the request for the hold until its slowest run had stopped. It stays null if a pause was called off.",
    ),
  heldMs: ms.nullable().describe("From the hold to its release. Null while it stands."),
  runs: z.object({
    total: count,
    pausing: count,
    overdue: count,
    inDoubt: count,
    idle: count.describe("No worker was executing them, or they were attached and had no open effect."),
    attached: count.describe("The hold stopped only their tools. They have no checkpoints, and no resume to prove."),
    calledOff: count.describe("Attached runs that were released while an effect was still open, and so never stopped."),
    finished: count.describe("They completed or failed before they had stopped."),
    killed: count,
  }),
  workLostMs: ms.describe("By workers' runs. What an attached agent loses is not known."),
  abortedCalls: count,
  effects: z.object({
    drained: count,
    unknown: count,
    settled: count
      .optional()
      .describe("How many of the unknown have been settled since. An older report does not say."),
    leaked: count,
    rejected: count,
  }),
  resume: z.object({
    succeeded: count,
    failed: count,
    interrupted: count,
    released: count.describe("Attached runs whose gate was opened again. Whether their agents went on is not known."),
    waiting: count.describe("Released and not blocked, with no outcome yet."),
    held: count.describe("Stopped, and still kept back by a hold or a blocker."),
    slowestMs: ms.nullable().describe("The longest time from a run's release until it showed progress."),
  }),
});
export type Figures = z.infer<typeof figures>;

const lane = z.object({
  ...ofRun,
  worker: z.string().nullable(),
  pause,
  resumingAt: time.nullable().describe("When nothing kept it back any more: its release, or later if it was blocked."),
  ended: z
    .object({ at: time, status: z.enum(finishedStatuses) })
    .nullable()
    .describe("Set if the run ended before it had resumed."),
  ...laneWrites.shape,
});
export type ReviewLane = z.infer<typeof lane>;

const tally = z
  .object({
    at: time,
    pausing: count,
    stopped: count,
    resuming: count,
    resumed: count,
    resumeFailed: count,
    interrupted: count.describe("Runs that were paused again, or ended, before their resume had an outcome."),
    released: count.describe("Attached runs whose gate had been opened again."),
    ended: count,
  })
  .describe("How many runs were in each state, from `at` on.");
export type Tally = z.infer<typeof tally>;

const slowestRun = z.object({
  ...ofRun,
  totalMs: ms.nullable(),
  phase: phase.describe("The phase in which it spent the most time."),
  effect: drainedEffect.nullable().describe("The last effect to end in its drain."),
});
export type SlowestRun = z.infer<typeof slowestRun>;

const comparison = z
  .object({
    agent: z.string(),
    totalMs: ms.nullable().describe("Null while one of the agent's runs is still pausing."),
    earlier: spread
      .extend({ overdue: count })
      .nullable()
      .describe("Null if there were no earlier holds. Holds under which all the agent's runs were idle are left out."),
    holds: z
      .array(z.object({ holdId: uuid, at: time, totalMs: ms, overdue: z.boolean() }))
      .describe("Those earlier holds, oldest first."),
  })
  .describe("One agent's slowest run under this hold, beside its slowest run under each of its latest earlier holds.");
export type Comparison = z.infer<typeof comparison>;

const rejection = z.object({
  ...ofRun,
  operationId: uuid,
  name: z.string(),
  at: time,
  note: z.string().describe("Who rejected it, and why."),
});
export type Rejection = z.infer<typeof rejection>;

export const holdReport = z.object({
  hold: reviewedHold,
  asOf: time.describe("When the report was built from the records."),
  outcome: z.enum(holdOutcomes),
  agents: z
    .array(
      z.object({ name: z.string(), runs: count, attachedRuns: count, totalMs: ms.nullable(), overdue: z.boolean() }),
    )
    .describe(
      "The slowest first. `totalMs` is null if all the agent's runs were idle, or unless all of them have stopped.",
    ),
  leadUp: leadUp
    .nullable()
    .describe("What happened before the hold. Null for a drill's hold, and for one from before this was recorded."),
  figures,
  criticalRun: hold.shape.criticalRun,
  findings: z.array(finding),
  rejections: z.array(rejection).describe("The first 20 effects that operators rejected under the hold."),
  slowest: slowestRun.nullable().describe("The run that set the total. Null if every run was idle."),
  comparisons: z.array(comparison),
  lanes: z
    .array(lane)
    .describe("The runs that findings cite, then the slowest. A large hold has more runs than these."),
  curve: drainCurve,
  replay: z
    .object({ tallies: z.array(tally), sampled: z.boolean() })
    .describe("Each tally counts every run. A large hold keeps only some of its tallies, and then `sampled` is true."),
});
export type HoldReport = z.infer<typeof holdReport>;
