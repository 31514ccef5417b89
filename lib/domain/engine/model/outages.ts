/** The times at which Pausepoint itself was not answering. No agent is blamed for what they cost. */
import type { OutageCause } from "@/lib/contract/engine/codes";
import { formatDuration } from "@/lib/domain/shared/format";

export interface Outage {
  cause: OutageCause;
  startedAt: number;
  endedAt: number;
  /** Workers that lost their connection have had time to make another. */
  recoveredAt: number;
}

/** The longest that a judgement waits for every server to record whether it stalled at a given moment. */
const ACCOUNTING_MS = 10_000;

export interface Downtime {
  /** Oldest first. They overlap where several servers noted the same one. */
  outages: Outage[];
  /** Every server has recorded its stalls up to this time. Null if no server records them. */
  accountedUpTo: number | null;
}

/** The parts of the period that outages took, none overlapping another. */
function lostStretches({ outages }: Downtime, from: number, to: number): number[] {
  const stretches: number[] = [];
  let reached = from;
  for (const { startedAt, recoveredAt } of outages) {
    const [start, end] = [Math.max(startedAt, reached), Math.min(recoveredAt, to)];
    if (end <= start) continue;
    stretches.push(end - start + (startedAt < reached ? (stretches.pop() ?? 0) : 0));
    reached = end;
  }
  return stretches;
}

export function lostMs(downtime: Downtime, from: number, to: number): number {
  return lostStretches(downtime, from, to).reduce((sum, ms) => sum + ms, 0);
}

/** The length of the period, without the time that outages took. */
export function availableMs(downtime: Downtime, from: number, to: number): number {
  return to - from - lostMs(downtime, from, to);
}

/**
 * The longest single stretch of the period that outages took. Use it for work that goes on without the server, such as
 * a drain, which is delayed by one outage at most.
 */
export function longestLostMs(downtime: Downtime, from: number, to: number): number {
  return Math.max(0, ...lostStretches(downtime, from, to));
}

/**
 * Whether every stall up to `at` is on record, or the wait for that has run out. A server records a stall only once it
 * is over, so a job that runs just after one could otherwise blame an agent for it.
 */
export function isAccountedFor({ accountedUpTo }: Downtime, at: number, now: number): boolean {
  return accountedUpTo === null || at <= accountedUpTo || now - at > ACCOUNTING_MS;
}

/** Treats the time since `accountedUpTo` as a stall, because a server may yet record one there. */
export function withPossibleStall(downtime: Downtime, now: number): Downtime {
  const { outages, accountedUpTo } = downtime;
  if (accountedUpTo === null || accountedUpTo >= now) return downtime;
  const possible: Outage = { cause: "stall", startedAt: accountedUpTo, endedAt: now, recoveredAt: now };
  return { outages: [...outages, possible].toSorted((a, b) => a.startedAt - b.startedAt), accountedUpTo };
}

export function lengthOf({ startedAt, endedAt }: Outage): number {
  return endedAt - startedAt;
}

export function describeOutage(outage: Outage): string {
  const { cause } = outage;
  const length = formatDuration(lengthOf(outage));
  if (cause === "replica") return "One of the servers went silent.";
  return cause === "down"
    ? `No server was running for ${length}.`
    : `The server or its database stalled for ${length}.`;
}

/** After an outage, a worker may wait 2 s before it tries again, and as long again to register. */
export const RECONNECT_MS = 5000;

/** Puts off a deadline for a report on something that began at `since`, if the server has been away since then. */
export function allowingForOutage(deadline: number, since: number, serverBackAt: number): number {
  return since < serverBackAt ? Math.max(deadline, serverBackAt + RECONNECT_MS) : deadline;
}
