import { type DrillKind, MAX_DRY_RESUME_SAMPLE } from "@/lib/contract/assurance/codes";
import type { DrillOptions } from "@/lib/contract/assurance/drills";
import type { DrillRecord } from "./records";

export function optionsFor(kind: DrillKind, given: Partial<DrillOptions> = {}): DrillOptions {
  return {
    sampleSize: given.sampleSize ?? { live: 3, synthetic: 1, restore: MAX_DRY_RESUME_SAMPLE }[kind],
    holdMs: given.holdMs ?? (kind === "restore" ? 0 : 1000),
    outlastLeases: given.outlastLeases ?? false,
    excludeLabels: given.excludeLabels ?? [],
  };
}

export type DrillRequest = Pick<DrillRecord, "agent" | "kind" | "options" | "trigger" | "startedBy"> &
  Partial<Pick<DrillRecord, "reason" | "scheduleId" | "dueAt" | "delayedBy" | "attempt">>;

export function createDrill(id: string, request: DrillRequest, now: number): DrillRecord {
  return {
    id,
    reason: null,
    scheduleId: null,
    dueAt: null,
    delayedBy: null,
    attempt: 1,
    ...request,
    createdAt: now,
    finishedAt: null,
    status: "running",
    stages: [{ stage: "starting", at: now }],
    runIds: [],
    rounds: [],
    checks: [],
    summary: null,
    version: null,
    code: [],
    retryAt: null,
    outages: [],
    closing: null,
    revision: 0,
    tendedAt: now,
  };
}
