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
}

/** Whether the run has resumed but has not yet replayed its whole journal, so that a mismatch may still appear. */
export function isStillReplaying(pause: PauseRecord, { runs }: DrillEvidence): boolean {
  const run = runs.find(({ id }) => id === pause.runId);
  return pause.resumeOutcome === "succeeded" && pause.replayOwed && run?.finishedAt === null && run.step === pause.step;
}
