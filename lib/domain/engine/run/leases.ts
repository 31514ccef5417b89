/**
 * A lease expires in another system, so it needs attention even while its run has no worker. The server cannot call
 * that system itself. It sends a task, to renew the lease or to give it back, to any worker that has the agent's code.
 */
import { payloadNames } from "@/lib/domain/engine/model/payload-names";
import type { LeaseRecord } from "@/lib/domain/engine/model/records";
import type { Item, LeaseTask, Note } from "@/sdk/src/protocol";
import type { RunDraft } from "./draft";
import { derivedId } from "./ids";

const TASK_TIMEOUT_MS = 10_000;
const TASK_RETRY_MS = 1000;

export function changeLease(draft: RunDraft, lease: LeaseRecord, change: Partial<LeaseRecord>): void {
  const { status = lease.status } = change;
  if (status !== lease.status) draft.record("lease.changed", { leaseId: lease.id, name: lease.name, status });
  draft.changes.leases.add(Object.assign(lease, change));
}

/** Stores what the run's owner reports about a lease. This cancels any task that is under way for the lease. */
export function storeLease(draft: RunDraft, item: Extract<Item, { type: "lease" }>): void {
  const { run, now } = draft;
  const { id, name, args, value } = item.lease;
  const terms = { ttlMs: item.ttlMs, onPause: item.onPause, givenUp: false, task: null, dueAt: null };
  let lease = draft.leases.find((known) => known.id === id);
  if (!lease) {
    lease = { id, name, runId: run.id, agent: run.agent, status: "released", expiresAt: now, ...terms };
    draft.leases.push(lease);
    draft.changes.payloads.set(payloadNames.leaseArgs(id), args);
    run.hasLeases = true;
  }
  const expiresAt = item.status === "held" ? Math.round(now + item.ttlMs - item.elapsedMs) : lease.expiresAt;
  draft.changes.payloads.set(payloadNames.leaseValue(id), value);
  changeLease(draft, lease, { ...terms, status: item.status, expiresAt });
}

function shouldGiveBack({ run, isHeld }: RunDraft, lease: LeaseRecord): boolean {
  if (run.finishedAt !== null || lease.givenUp) return true;
  return lease.onPause === "release" && run.workerId === null && (isHeld || run.blockers.length > 0);
}

/** A failed run may be retried, so it keeps its claim to take the lease again. */
function statusOnceGivenBack({ run }: RunDraft, { givenUp }: LeaseRecord): LeaseRecord["status"] {
  return givenUp || run.status === "completed" || run.status === "killed" ? "released" : "suspended";
}

/**
 * Sets when the server next sends a task for each lease. A run's owner renews a lease after a third of its lifetime,
 * and the server waits for half, so the server acts only if no owner has.
 */
export function scheduleLeases(draft: RunDraft): void {
  const { now } = draft;
  for (const lease of draft.leases) {
    const isGivingBack = shouldGiveBack(draft, lease);
    if (isGivingBack && (lease.status === "suspended" || (lease.status === "held" && lease.expiresAt <= now))) {
      changeLease(draft, lease, { status: statusOnceGivenBack(draft, lease), task: null });
    }
    const wantedAt = isGivingBack ? now : Math.round(lease.expiresAt - lease.ttlMs / 2);
    const dueAt = lease.status === "held" ? Math.max(wantedAt, lease.task?.until ?? 0) : null;
    if (dueAt !== lease.dueAt) changeLease(draft, lease, { dueAt });
  }
}

/** A run must not start while a worker may still be giving back one of its leases. */
export function leasesBusyUntil(draft: RunDraft): number {
  const busyUntil = ({ task, givenUp, status, expiresAt }: LeaseRecord): number =>
    Math.max(task?.action === "release" ? task.until : 0, givenUp && status === "held" ? expiresAt : 0);
  return Math.max(0, ...draft.leases.map(busyUntil));
}

/**
 * After a rewind, the run keeps its claim to the leases in `claimedIds` and gives up the rest. `draft.leases` must
 * include the claimed ones, even those that were given back.
 */
export function rewindLeases(draft: RunDraft, claimedIds: string[]): void {
  for (const lease of draft.leases) {
    const givenUp = !claimedIds.includes(lease.id);
    if (givenUp) changeLease(draft, lease, { givenUp, status: lease.status === "held" ? "held" : "released" });
    else changeLease(draft, lease, { givenUp, status: lease.status === "released" ? "suspended" : lease.status });
  }
}

export function issueLeaseTask(draft: RunDraft, lease: LeaseRecord, workerId: string | undefined): void {
  const { run, now } = draft;
  const action = shouldGiveBack(draft, lease) ? "release" : "renew";
  const args = draft.payload(payloadNames.leaseArgs(lease.id));
  const value = draft.payload(payloadNames.leaseValue(lease.id));
  const id = derivedId("lease-task", lease.id, now);
  if (workerId === undefined || args === undefined || value === undefined) {
    // No worker is available, or the lease's stored data is damaged. Record a short task without sending it, so that
    // the lease falls due again when that task times out.
    changeLease(draft, lease, { task: { id, action: "renew", until: now + TASK_RETRY_MS } });
    return;
  }
  const timeoutMs = action === "renew" ? Math.min(TASK_TIMEOUT_MS, Math.round(lease.ttlMs / 4)) : TASK_TIMEOUT_MS;
  changeLease(draft, lease, { task: { id, action, until: now + timeoutMs } });
  const task: LeaseTask = {
    runId: run.id,
    agent: run.agent,
    taskId: id,
    action,
    lease: { id: lease.id, name: lease.name, args, value, status: "held" },
  };
  draft.changes.signals.push({ workerId, message: { type: "lease_task", task } });
}

export function finishLeaseTask(draft: RunDraft, note: Extract<Note, { type: "lease_task" }>): void {
  const { run, now } = draft;
  const lease = draft.leases.find(({ id }) => id === note.leaseId);
  if (lease?.task?.id !== note.taskId || lease.status !== "held") return;
  const { task } = lease;
  if (note.result === "failed" || (note.result === "lost" && run.workerId !== null)) {
    // Try again shortly. If the run has an owner, a lost lease is left for the owner to discover, so that it drains
    // before the run is blocked.
    changeLease(draft, lease, { task: { ...task, until: Math.min(task.until, now + TASK_RETRY_MS) } });
  } else if (task.action === "release" || (note.result === "lost" && (lease.onPause === "release" || lease.givenUp))) {
    changeLease(draft, lease, { status: statusOnceGivenBack(draft, lease), task: null });
  } else if (note.result === "lost") {
    changeLease(draft, lease, { status: "lost", task: null });
  } else {
    if (note.value !== undefined) draft.changes.payloads.set(payloadNames.leaseValue(lease.id), note.value);
    changeLease(draft, lease, { expiresAt: Math.round(now + lease.ttlMs - note.elapsedMs), task: null });
  }
}
