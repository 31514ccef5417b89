import type { AgentCode, Drill } from "@/lib/domain/assurance/drills/types";
import type { FailedResumeRecord } from "@/lib/domain/engine/model/records";
import type { Spread } from "@/lib/domain/shared/spread";
import type { Budget, Page, RunStatus } from "@/sdk/src/protocol";

/** From worst to best. */
export const verdicts = ["broken", "unproven", "at_risk", "trusted"] as const;
export type Verdict = (typeof verdicts)[number];

/** What is wrong at this moment, whatever the record says. These reasons come first. */
export const presentReasonCodes = ["no_worker", "runs_blocked", "runs_not_back"] as const;

/** More codes may be added. */
export type ReasonCode =
  | (typeof presentReasonCodes)[number]
  | "resume_unresolved"
  | "resume_failed"
  | "drill_failed"
  | "never_drilled"
  | "drill_stale"
  | "version_undrilled"
  | "overruns"
  | "leaks"
  | "coarse_checkpoints"
  | "unloadable_checkpoints"
  | "build_undrilled"
  | "budget_above_target"
  | "drill_passed";

export interface TrustReason {
  code: ReasonCode;
  /** The verdict that this reason alone would give. */
  verdict: Verdict;
  message: string;
  nextStep: string | null;
  /** Where the evidence is. */
  drillId: string | null;
  runId: string | null;
}

export interface FailedResume extends Omit<FailedResumeRecord, "createdAt" | "resolvedAt" | "cleanResumesBefore"> {
  createdAt: string;
  resolvedAt: string | null;
  cleanResumesSince: number;
  /** Null once retention has removed the run. */
  runStatus: RunStatus | null;
}

export interface Forecast {
  /** The median, and the bound that 19 pauses in 20 should meet. */
  expectedMs: number;
  upperMs: number;
  budgetMs: number;
  /** `likely` if the median is past the budget, `possible` if the bound is. */
  overrun: "likely" | "possible" | null;
  effectsInFlight: number;
  /** An effect has already taken longer than nearly all of its kind, so the figures are a guess. */
  beyondHistory: boolean;
}

export interface ResumeRate {
  succeeded: number;
  total: number;
}

export type Phase = "signal" | "drain" | "checkpoint" | "total";

export interface TrustFigures {
  resumes: ResumeRate;
  handovers: ResumeRate;
  /** Of pauses that had a worker to stop. */
  latency: Record<Phase, Spread | null>;
  overruns: number;
  stops: { total: number; kills: number; killsAfterAbandonedPause: number };
  /** `covered`: pauses that took no longer than their bound. */
  forecasts: { total: number; covered: number; medianErrorMs: number | null; medianBoundMs: number | null };
}

export type DrillMark = Pick<Drill, "id" | "agent" | "kind" | "status" | "createdAt">;

export interface AgentTrust {
  agent: string;
  verdict: Verdict;
  /** What is wrong at this moment first, and then the gravest. */
  reasons: TrustReason[];
  nextStep: string | null;
  version: number | null;
  connected: AgentCode[];
  budget: Budget;
  /** When the latest passed live or synthetic drill ended. */
  provenAt: string | null;
  hasDrillInput: boolean;
  hasSchedule: boolean;
  unresolvedResumes: number;
  /** The latest, oldest first. */
  drills: DrillMark[];
  figures: TrustFigures;
}

export interface TrustCharts {
  /** How many pauses took up to each duration, and longer than the one before. */
  distribution: Record<Phase, { upToMs: number; count: number }[]>;
  /** One for each day (UTC) that had a pause. */
  trend: { day: string; latency: Record<Phase, Spread | null> }[];
}

export interface FleetTrust {
  /** That of its worst agent. Null when there are no agents. */
  verdict: Verdict | null;
  counts: Record<Verdict, number>;
  budget: Budget;
  figures: TrustFigures;
  charts: TrustCharts;
}

export interface Trust extends Page<AgentTrust> {
  fleet: FleetTrust;
}

export interface AgentTrustDetail extends AgentTrust {
  charts: TrustCharts;
}
