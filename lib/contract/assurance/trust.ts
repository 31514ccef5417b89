import { z } from "zod";
import { scopeInput } from "@/lib/contract/engine/holds";
import { resumeFailureCause, runStatus } from "@/lib/contract/engine/runs";
import { budget } from "@/lib/contract/engine/settings";
import { actor, count, ms, openCode, pageOf, spread, time, uuid } from "@/lib/contract/shared/answers";
import { agentName, id, instant, nothing, pageLimit, reason, timeCursor } from "@/lib/contract/shared/inputs";
import type { Operations } from "@/lib/contract/shared/operation";
import { presentReasonCodes, trustPeriods, verdicts } from "./codes";
import { agentCode, drill } from "./drills";

function byPhase<Value extends z.ZodType>(value: Value) {
  return z.object({ signal: value, drain: value, checkpoint: value, total: value });
}

const verdict = z.enum(verdicts);

const latency = byPhase(spread.nullable());
export type Phase = keyof z.infer<typeof latency>;

const resumeRate = z.object({ succeeded: count, total: count });

const figures = z
  .object({
    resumes: resumeRate,
    handovers: resumeRate,
    latency: latency.describe("Counts only pauses that had work to stop. An attached run's has only a drain."),
    overruns: count,
    stops: z.object({ total: count, kills: count, killsAfterAbandonedPause: count }),
    forecasts: z.object({
      total: count,
      covered: count.describe("Pauses that took no longer than their forecast's bound."),
      medianErrorMs: ms.nullable(),
      medianBoundMs: ms.nullable(),
    }),
  })
  .meta({ id: "TrustFigures", description: "Figures of the last 35 days." });
export type TrustFigures = z.infer<typeof figures>;

const charts = z.object({
  distribution: byPhase(z.array(z.object({ upToMs: ms, count }))).describe(
    "How many pauses took up to each duration, and longer than the duration before it.",
  ),
  trend: z.array(z.object({ day: z.string(), latency })).describe("One point for each day (UTC) that had a pause."),
});
export type TrustCharts = z.infer<typeof charts>;

const trustReason = z.object({
  code: openCode(
    [
      ...presentReasonCodes,
      "resume_unresolved",
      "resume_failed",
      "drill_failed",
      "never_drilled",
      "drill_stale",
      "version_undrilled",
      "overruns",
      "leaks",
      "coarse_checkpoints",
      "unloadable_checkpoints",
      "build_undrilled",
      "budget_above_target",
      "drill_passed",
    ],
    "Which reason it is.",
  ),
  verdict: verdict.describe("The verdict that this reason alone would give."),
  message: z.string(),
  nextStep: z.string().nullable(),
  drillId: uuid.nullable().describe("The drill that has the evidence."),
  runId: uuid.nullable().describe("The run that has the evidence."),
});
export type TrustReason = z.infer<typeof trustReason>;
export type ReasonCode = TrustReason["code"];

const drillMark = drill.pick({ id: true, agent: true, kind: true, status: true, createdAt: true });
export type DrillMark = z.infer<typeof drillMark>;

const agentTrust = z
  .object({
    agent: z.string(),
    attached: z.boolean().describe("It has had an attached run."),
    attachedOnly: z
      .boolean()
      .describe("It has never had a worker either, so its verdict says only whether its tools can be stopped."),
    verdict,
    reasons: z.array(trustReason).describe("What is wrong at this moment comes first, and then the most serious."),
    nextStep: z.string().nullable().describe("What to do about the first reason that has the agent's verdict."),
    version: count.nullable(),
    connected: z.array(agentCode),
    budget,
    provenAt: time.nullable().describe("When its latest passed live or synthetic drill ended."),
    hasDrillInput: z.boolean(),
    hasSchedule: z.boolean().describe("It has an active schedule of live drills, or of synthetic ones that can run."),
    proofLapsesAt: time
      .nullable()
      .describe("When its latest proof on the current version stops counting, or stopped. Null if it has none."),
    unresolvedResumes: count,
    drills: z.array(drillMark).describe("Its latest drills, oldest first."),
    figures,
  })
  .meta({ id: "AgentTrust" });
export type AgentTrust = z.infer<typeof agentTrust>;

const agentTrustDetail = z.object({
  ...agentTrust.shape,
  verdictSince: time
    .nullable()
    .describe("Every check since this one has found its verdict, whatever the reasons. Null until a check has."),
  charts,
});
export type AgentTrustDetail = z.infer<typeof agentTrustDetail>;

const fleetTrust = z.object({
  verdict: verdict.nullable().describe("The verdict of the worst agent. Null when there are no agents."),
  counts: z.object({ broken: count, unproven: count, at_risk: count, trusted: count }),
  budget,
  figures,
  charts,
});
export type FleetTrust = z.infer<typeof fleetTrust>;

const trust = pageOf(agentTrust).extend({ fleet: fleetTrust });
export type Trust = z.infer<typeof trust>;

const verdictSpan = z
  .object({
    verdict: verdict.nullable().describe("Null for a time when no server was checking."),
    from: time.describe("The first check that found this verdict with these reasons."),
    to: time.nullable().describe("Null for the latest, which is known to have lasted until `checkedAt`."),
    reasons: z
      .array(trustReason.omit({ nextStep: true }))
      .describe("Their evidence is that of the first check. `runId` is null once retention has removed the run."),
  })
  .meta({ id: "VerdictSpan" });
export type VerdictSpan = z.infer<typeof verdictSpan>;

const verdictHistory = pageOf(verdictSpan).extend({
  checkedAt: time.nullable().describe("When the verdicts were last checked. Null if they never were."),
});
export type VerdictHistory = z.infer<typeof verdictHistory>;

const verdictSlice = z
  .partialRecord(verdict, ms)
  .describe("How long each verdict lasted. Nothing was recorded for the rest of the slice.");
export type VerdictSlice = z.infer<typeof verdictSlice>;

const verdictSlices = z.object({
  period: z.enum(trustPeriods),
  from: time,
  to: time.describe("The last slice is cut short here."),
  sliceMs: ms,
  agents: z.array(z.object({ agent: z.string(), slices: z.array(verdictSlice) })),
});
export type VerdictSlices = z.infer<typeof verdictSlices>;

const failedResume = z
  .object({
    id: uuid,
    agent: z.string(),
    runId: uuid,
    runStatus: runStatus.nullable().describe("Null once retention has removed the run."),
    pauseId: uuid,
    holdId: uuid.nullable(),
    handover: z.boolean().describe("It followed a deploy's handover, not a hold."),
    isDrill: z.boolean().describe("The run belonged to a synthetic drill."),
    cause: resumeFailureCause,
    message: z.string(),
    version: count.nullable().describe("The version of the stored state."),
    step: count.describe("How many steps the run had finished."),
    workLostMs: ms.describe("Working time that the pause and the failed attempt threw away."),
    sequel: z
      .enum(["resumed", "killed", "failed"])
      .nullable()
      .describe("The first thing that became of the run afterwards."),
    cleanResumesSince: count,
    createdAt: time,
    resolvedAt: time.nullable(),
    resolvedBy: actor.nullable(),
    resolution: z.string().nullable().describe("What was done about it."),
  })
  .meta({ id: "FailedResume" });
export type FailedResume = z.infer<typeof failedResume>;

const forecast = z.object({
  expectedMs: ms.describe("The median."),
  upperMs: ms.describe("The bound that 19 pauses in 20 should meet."),
  budgetMs: ms,
  overrun: z
    .enum(["likely", "possible"])
    .nullable()
    .describe("`likely` if the median is past the budget, and `possible` if only the bound is."),
  effectsInFlight: count,
  beyondHistory: z
    .boolean()
    .describe("An effect has already taken longer than nearly all of its kind, so the figures are a guess."),
});
export type Forecast = z.infer<typeof forecast>;

export const trustOperations = {
  getTrust: {
    route: "GET /trust",
    summary: "Get each agent's verdict, worst first, and the fleet's",
    input: nothing,
    answer: trust,
  },
  getAgentTrust: {
    route: "GET /trust/{agent}",
    summary: "Get one agent's verdict and figures",
    input: z.object({ agent: agentName }),
    answer: agentTrustDetail,
  },
  listVerdictHistory: {
    route: "GET /trust/{agent}/history",
    summary: "List the verdicts that an agent has had, newest first",
    input: z.object({
      agent: agentName,
      before: instant.optional().describe("Begin with the verdict that it had just before this time."),
      limit: pageLimit(20, 200),
      cursor: z
        .string()
        .regex(/^\d{1,14}$/, "must be the nextCursor of an earlier page")
        .transform(Number)
        .optional(),
    }),
    answer: verdictHistory,
  },
  getVerdictSlices: {
    route: "GET /dashboard/verdict-slices",
    summary: "Get how long each verdict lasted in each slice of a period",
    input: z.object({
      agent: agentName.optional(),
      period: z.enum(trustPeriods).optional().describe("The default is the shortest that shows the whole history."),
    }),
    answer: verdictSlices,
    internal: true,
  },
  listFailedResumes: {
    route: "GET /failed-resumes",
    summary: "List failed resumes, newest first",
    input: z.object({
      agent: agentName.optional(),
      resolved: z.enum(["true", "false"]).optional(),
      limit: pageLimit(20, 200),
      cursor: timeCursor,
    }),
    answer: pageOf(failedResume),
  },
  resolveFailedResume: {
    route: "POST /failed-resumes/{failureId}/resolve",
    summary: "Say what was done about a failed resume",
    input: z.strictObject({
      failureId: id,
      reason: reason.describe("What was done about it."),
      alike: z
        .boolean()
        .default(false)
        .describe(
          "Also resolve the agent's other failed resumes with the same cause and version. One bad deploy can make hundreds.",
        ),
    }),
    answer: z.object({ resolved: count }),
  },
  forecastScopes: {
    route: "POST /forecasts",
    summary: "Forecast how long a pause would take; changes nothing",
    input: z.strictObject({ scopes: z.array(scopeInput).min(1).max(200) }),
    answer: z.object({ items: z.array(forecast.nullable()) }),
  },
} satisfies Operations;
