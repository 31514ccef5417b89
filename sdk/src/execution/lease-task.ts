import type { Agent } from "../agent/types.ts";
import type { LeaseTask, Note } from "../protocol/index.ts";
import { elapsedMs, now } from "../support/time.ts";
import { leaseDefinition, release, renew } from "./lease-functions.ts";

/** Looks after a lease whose run no worker owns. Gives the note that answers the task, and never rejects. */
export async function runLeaseTask(
  agent: Agent | undefined,
  { runId, taskId, action, lease }: LeaseTask,
  onError: (error: unknown) => void,
): Promise<Extract<Note, { type: "lease_task" }>> {
  const startedAt = now();
  const answer = (result: "done" | "lost" | "failed", value?: string) =>
    ({ type: "lease_task", runId, leaseId: lease.id, taskId, result, value, elapsedMs: elapsedMs(startedAt) }) as const;
  try {
    const definition = agent && leaseDefinition(agent, lease.name);
    if (!definition) throw new Error("this worker does not declare it");
    if (action === "release") {
      await release(definition, runId, lease);
      return answer("done");
    }
    const value = await renew(definition, runId, lease);
    return answer(value === undefined ? "lost" : "done", value);
  } catch (error) {
    onError(error);
    return answer("failed");
  }
}
