import type { BlockerCode } from "@/sdk/src/protocol";
import { isDrilled } from "../shared/workload";
import type { EvidenceIndex } from "./evidence-index";

/** The agents have no bugs, so any other blocker is the server's mistake. */
const causedByFaults: BlockerCode[] = ["effect_unknown", "resume_failed"];

export function* checkSettling(indexed: EvidenceIndex): Iterable<string> {
  const { runs, events, observations, troubles } = indexed.evidence;
  yield* troubles;
  for (const { id, status, waitingFor, workerId } of runs) {
    const mayBeKilled = indexed.lineage(id).some((run) => observations.runs.get(run.id)?.killAsked);
    if (status === "completed" || (status === "killed" && mayBeKilled)) continue;
    yield `run ${id} was left ${status} (worker: ${workerId}, waiting for: ${waitingFor})`;
  }
  for (const { type, data, runId } of events) {
    const hasLostLease =
      type === "run.blocked" && data.code === "lease_lost" && isDrilled(indexed.runs.get(runId ?? "")?.agent);
    if (type === "run.blocked" && !causedByFaults.includes(data.code) && !hasLostLease)
      yield `run ${runId} was blocked: ${data.message}`;
    if (type === "run.save_failed") yield `run ${runId} had a write that the database refused: ${data.message}`;
  }
}
