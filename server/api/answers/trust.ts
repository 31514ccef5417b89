import { z } from "zod";
import {
  type AgentTrustDetail,
  type FailedResume,
  type Forecast,
  type ReasonCode,
  type Trust,
  verdicts,
} from "@/lib/domain/assurance/trust/types";
import { spread } from "./agents";
import { actor, budget, count, describes, ms, openCode, pageOf, time, uuid } from "./common";
import { agentCode, drill } from "./drills";
import { runStatus } from "./runs";

function byPhase<Value extends z.ZodType>(value: Value) {
  return z.object({ signal: value, drain: value, checkpoint: value, total: value });
}

const verdict = z.enum(verdicts);
const rate = z.object({ succeeded: count, total: count });
const latency = byPhase(spread.nullable());

const figures = z
  .object({
    resumes: rate,
    handovers: rate,
    latency,
    overruns: count,
    stops: z.object({ total: count, kills: count, killsAfterAbandonedPause: count }),
    forecasts: z.object({ total: count, covered: count, medianErrorMs: ms.nullable(), medianBoundMs: ms.nullable() }),
  })
  .meta({ id: "TrustFigures", description: "Of the last 35 days" });

const charts = z.object({
  distribution: byPhase(z.array(z.object({ upToMs: ms, count }))),
  trend: z.array(z.object({ day: z.string(), latency })),
});

const agentTrust = z
  .object({
    agent: z.string(),
    verdict,
    reasons: z.array(
      z.object({
        code: openCode<ReasonCode>("Why"),
        verdict,
        message: z.string(),
        nextStep: z.string().nullable(),
        drillId: uuid.nullable(),
        runId: uuid.nullable(),
      }),
    ),
    nextStep: z.string().nullable(),
    version: count.nullable(),
    connected: z.array(agentCode),
    budget,
    provenAt: time.nullable(),
    hasDrillInput: z.boolean(),
    hasSchedule: z.boolean(),
    unresolvedResumes: count,
    drills: z.array(drill.pick({ id: true, agent: true, kind: true, status: true, createdAt: true })),
    figures,
  })
  .meta({ id: "AgentTrust" });

export const agentTrustDetail = describes<AgentTrustDetail>()(z.object({ ...agentTrust.shape, charts }));

export const trust = describes<Trust>()(
  pageOf(agentTrust).extend({
    fleet: z.object({
      verdict: verdict.nullable(),
      counts: z.object({ broken: count, unproven: count, at_risk: count, trusted: count }),
      budget,
      figures,
      charts,
    }),
  }),
);

export const failedResume = describes<FailedResume>()(
  z
    .object({
      id: uuid,
      agent: z.string(),
      runId: uuid,
      runStatus: runStatus.nullable(),
      pauseId: uuid,
      holdId: uuid.nullable(),
      handover: z.boolean(),
      isDrill: z.boolean(),
      cause: openCode<FailedResume["cause"]>("A blocker's code, step_failed or no_worker"),
      message: z.string(),
      version: count.nullable(),
      step: count,
      workLostMs: ms,
      sequel: z.enum(["resumed", "killed", "failed"]).nullable(),
      cleanResumesSince: count,
      createdAt: time,
      resolvedAt: time.nullable(),
      resolvedBy: actor.nullable(),
      resolution: z.string().nullable(),
    })
    .meta({ id: "FailedResume" }),
);

export const forecast = describes<Forecast>()(
  z.object({
    expectedMs: ms,
    upperMs: ms,
    budgetMs: ms,
    overrun: z.enum(["likely", "possible"]).nullable(),
    effectsInFlight: count,
    beyondHistory: z.boolean(),
  }),
);
