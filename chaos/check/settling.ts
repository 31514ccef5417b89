import type { BlockerCode } from "@/sdk/src/protocol";
import { isDrilled } from "../shared/workload";
import type { CaseFile } from "./case-file";

/** The agents are sound, so any other blocker is a false accusation. */
const causedByFaults: BlockerCode[] = ["effect_unknown", "resume_failed"];

export function* checkSettling(file: CaseFile): Iterable<string> {
  const { runs, events, diary, troubles } = file.evidence;
  yield* troubles;
  for (const { id, status, waitingFor, workerId } of runs) {
    const mayBeKilled = file.lineage(id).some((run) => diary.runs.get(run.id)?.killAsked);
    if (status === "completed" || (status === "killed" && mayBeKilled)) continue;
    yield `run ${id} was left ${status} (worker: ${workerId}, waiting for: ${waitingFor})`;
  }
  for (const { type, data, runId } of events) {
    const hasLostLease =
      type === "run.blocked" && data.code === "lease_lost" && isDrilled(file.runs.get(runId ?? "")?.agent);
    if (type === "run.blocked" && !causedByFaults.includes(data.code) && !hasLostLease)
      yield `run ${runId} was blocked: ${data.message}`;
    if (type === "run.save_failed") yield `run ${runId} had a write that the database refused: ${data.message}`;
  }
}
