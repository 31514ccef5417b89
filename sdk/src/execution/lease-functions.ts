/** Calls to an agent's lease functions. They get fresh copies of stored values, and their requests belong to no run. */

import type { LeaseDefinition } from "../agent/lease.ts";
import type { Agent } from "../agent/types.ts";
import type { LeaseTask, Note } from "../protocol/index.ts";
import { decode, type Encoded, encode, type Lease } from "../protocol/index.ts";
import { show } from "../support/text.ts";
import { elapsedMs, now } from "../support/time.ts";
import { outsideRuns } from "./scope.ts";

export type LeaseRecord = Omit<Lease, "status">;

export function leaseDefinition({ leases = {} }: Agent, name: string): LeaseDefinition | undefined {
  return Object.hasOwn(leases, name) ? leases[name] : undefined;
}

export function acquire(
  definition: LeaseDefinition,
  runId: string,
  { id, args }: Pick<Lease, "id" | "args">,
): Promise<Encoded> {
  return outsideRuns(async () => encodeValue(await definition.acquire(decode(args), { runId, leaseId: id })));
}

/** The lease's value from now on, or `undefined` if the other system refused. */
export function renew(definition: LeaseDefinition, runId: string, lease: LeaseRecord): Promise<Encoded | undefined> {
  return outsideRuns(async () => {
    const renewal = await definition.renew(decode(lease.value), { runId, leaseId: lease.id, args: decode(lease.args) });
    if (typeof renewal?.held !== "boolean") {
      throw new TypeError(`renew must give { held: true } or { held: false }, not ${show(renewal)}`);
    }
    if (!renewal.held) return undefined;
    return renewal.value === undefined ? lease.value : encodeValue(renewal.value);
  });
}

export function release(definition: LeaseDefinition, runId: string, lease: LeaseRecord): Promise<void> {
  return outsideRuns(async () => {
    await definition.release(decode(lease.value), { runId, leaseId: lease.id, args: decode(lease.args) });
  });
}

function encodeValue(value: unknown): Encoded {
  return encode(value, { path: "lease" });
}

/**
 * Renews or releases a lease whose run is on no worker, as when it is paused or has ended. Returns the note that
 * answers the server's task, and never rejects.
 */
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
