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
export interface Evidence {
  world: World;
  runs: RunRecord[];
  /** The drill's own, standing or released. */
  holds: HoldRecord[];
  pauses: PauseRecord[];
  leases: LeaseRecord[];
  strayWrites: StrayWriteRecord[];
  failedResumes: FailedResumeRecord[];
  /** Those that paused or resumed its runs. */
  workers: WorkerRecord[];
  /** A step under way has an effect in flight or in its journal. */
  stepHasEffect: boolean;
  doubtFacts: DoubtFact[];
  downtime: Downtime;
}

/** The run has made progress, but may yet turn out to have left its journal. */
export function isStillReplaying(pause: PauseRecord, { runs }: Evidence): boolean {
  const run = runs.find(({ id }) => id === pause.runId);
  return pause.resumeOutcome === "succeeded" && pause.replayOwed && run?.finishedAt === null && run.step === pause.step;
}
