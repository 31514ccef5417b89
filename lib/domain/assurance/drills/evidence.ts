import type { DoubtFact } from "@/lib/domain/engine/model/doubt";
import type { Downtime } from "@/lib/domain/engine/model/outages";
import type {
  FailedResumeRecord,
  HoldRecord,
  LeaseRecord,
  PauseRecord,
  RunRecord,
  StrayWriteRecord,
  WorkerRecord,
  World,
} from "@/lib/domain/engine/model/records";

/** The gate held an attached run's request, or admitted it. */
export interface GateEvent {
  type: "effect.held" | "operation.started";
  runId: string;
  at: number;
}

/** What a live or synthetic drill can see of its runs and their descendants, at one moment. */
export interface DrillEvidence {
  world: World;
  runs: RunRecord[];
  /** The drill's own holds, standing or released. */
  holds: HoldRecord[];
  pauses: PauseRecord[];
  leases: LeaseRecord[];
  strayWrites: StrayWriteRecord[];
  failedResumes: FailedResumeRecord[];
  /** The workers that paused or resumed the drill's runs. */
  workers: WorkerRecord[];
  /** A step under way has an effect in flight or in its journal. */
  stepHasEffect: boolean;
  doubtFacts: DoubtFact[];
  downtime: Downtime;
  /** These are read only when the drill ends. */
  gateEvents?: GateEvent[];
}

export function hasOnlyAttachedRuns({ runs }: DrillEvidence): boolean {
  return runs.length > 0 && runs.every(({ session }) => session);
}

/** What is left for the checks that are about workers, checkpoints and resumes. */
export function withoutAttachedRuns(evidence: DrillEvidence): DrillEvidence {
  return {
    ...evidence,
    runs: evidence.runs.filter(({ session }) => !session),
    pauses: evidence.pauses.filter(({ attached }) => !attached),
  };
}

/** Whether the run has resumed but has not yet replayed its whole journal, so that a mismatch may still appear. */
export function isStillReplaying(pause: PauseRecord, { runs }: DrillEvidence): boolean {
  const run = runs.find(({ id }) => id === pause.runId);
  return pause.resumeOutcome === "succeeded" && pause.replayOwed && run?.finishedAt === null && run.step === pause.step;
}
