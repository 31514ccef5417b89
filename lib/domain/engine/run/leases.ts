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

/** What the run's owner reports. It outranks any task that is under way. */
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

function shouldRelease({ run, isHeld }: RunDraft, lease: LeaseRecord): boolean {
  if (run.finishedAt !== null || lease.givenUp) return true;
  return lease.onPause === "release" && run.workerId === null && (isHeld || run.blockers.length > 0);
}

/** A failed run may be retried, so it keeps its claim to take the lease again. */
function statusOnceLetGo({ run }: RunDraft, { givenUp }: LeaseRecord): LeaseRecord["status"] {
  return givenUp || run.status === "completed" || run.status === "killed" ? "released" : "suspended";
}

/** Sets when each lease next needs a worker. An owner renews at a third of the lifetime, so half is only its backstop. */
export function scheduleLeases(draft: RunDraft): void {
  const { now } = draft;
  for (const lease of draft.leases) {
    const letGo = shouldRelease(draft, lease);
    if (letGo && (lease.status === "suspended" || (lease.status === "held" && lease.expiresAt <= now))) {
      changeLease(draft, lease, { status: statusOnceLetGo(draft, lease), task: null });
    }
    const wantedAt = letGo ? now : Math.round(lease.expiresAt - lease.ttlMs / 2);
    const dueAt = lease.status === "held" ? Math.max(wantedAt, lease.task?.until ?? 0) : null;
    if (dueAt !== lease.dueAt) changeLease(draft, lease, { dueAt });
  }
}

/** A run must not start while a worker may still be releasing one of its leases. */
export function leasesBusyUntil(draft: RunDraft): number {
  const busyUntil = ({ task, givenUp, status, expiresAt }: LeaseRecord): number =>
    Math.max(task?.action === "release" ? task.until : 0, givenUp && status === "held" ? expiresAt : 0);
  return Math.max(0, ...draft.leases.map(busyUntil));
}

/** Leaves the run with a claim to just these leases. `draft.leases` must have them, even if they are released. */
export function rewindLeases(draft: RunDraft, claimedIds: string[]): void {
  for (const lease of draft.leases) {
    const givenUp = !claimedIds.includes(lease.id);
    if (givenUp) changeLease(draft, lease, { givenUp, status: lease.status === "held" ? "held" : "released" });
    else changeLease(draft, lease, { givenUp, status: lease.status === "released" ? "suspended" : lease.status });
  }
}

export function issueLeaseTask(draft: RunDraft, lease: LeaseRecord, workerId: string | undefined): void {
  const { run, now } = draft;
  const action = shouldRelease(draft, lease) ? "release" : "renew";
  const args = draft.payload(payloadNames.leaseArgs(lease.id));
  const value = draft.payload(payloadNames.leaseValue(lease.id));
  const id = derivedId("lease-task", lease.id, now);
  if (workerId === undefined || args === undefined || value === undefined) {
    // Nobody to ask. A task that nobody answers brings the lease up again shortly.
    changeLease(draft, lease, { task: { id, action: "renew", until: now + TASK_RETRY_MS } });
    return;
  }
  const patienceMs = action === "renew" ? Math.min(TASK_TIMEOUT_MS, Math.round(lease.ttlMs / 4)) : TASK_TIMEOUT_MS;
  changeLease(draft, lease, { task: { id, action, until: now + patienceMs } });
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
    // An owner finds out for itself that a lease is lost, and drains before it is blocked.
    changeLease(draft, lease, { task: { ...task, until: Math.min(task.until, now + TASK_RETRY_MS) } });
  } else if (task.action === "release" || (note.result === "lost" && (lease.onPause === "release" || lease.givenUp))) {
    changeLease(draft, lease, { status: statusOnceLetGo(draft, lease), task: null });
  } else if (note.result === "lost") {
    changeLease(draft, lease, { status: "lost", task: null });
  } else {
    if (note.value !== undefined) draft.changes.payloads.set(payloadNames.leaseValue(lease.id), note.value);
    changeLease(draft, lease, { expiresAt: Math.round(now + lease.ttlMs - note.elapsedMs), task: null });
  }
}
