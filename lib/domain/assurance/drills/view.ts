import type { Drill } from "@/lib/contract/assurance/drills";
import { iso } from "@/lib/domain/shared/time";
import { delayOf } from "./caveats";
import type { DrillRecord } from "./records";
import { currentStageOf, nameOfStage } from "./stages";

/** What a drill of this kind is called in a sentence. */
export function nameOfKind(kind: DrillRecord["kind"]): string {
  return kind === "restore" ? "dry resume" : `${kind} drill`;
}

export function attachedRunsOf({ rounds }: Pick<DrillRecord, "rounds">): number {
  return rounds[0]?.attachedRuns ?? 0;
}

export function toDrill(record: DrillRecord): Drill {
  const { rounds, revision: _revision, tendedAt: _tendedAt, closing: _closing, delayedBy: _cause, ...drill } = record;
  return {
    ...drill,
    stage: drill.status === "running" ? (currentStageOf(drill).stage ?? null) : null,
    stages: drill.stages.map((start) => ({ stage: nameOfStage(start), at: iso(start.at) })),
    attachedRuns: attachedRunsOf(record),
    holdIds: rounds.map(({ holdId }) => holdId),
    dueAt: iso(drill.dueAt),
    delay: delayOf(record),
    outages: drill.outages.map(({ cause, startedAt, endedAt }) => ({
      cause,
      startedAt: iso(startedAt),
      endedAt: iso(endedAt),
    })),
    retryAt: iso(drill.retryAt),
    createdAt: iso(drill.createdAt),
    finishedAt: iso(drill.finishedAt),
  };
}
