/** What a drill's summary adds to its result: that it was late, or that an outage cut through it. */

import { type Downtime, describeOutage, lengthOf, type Outage } from "@/lib/domain/engine/model/outages";
import { formatDuration } from "@/lib/domain/shared/format";
import type { DelayCause, DrillRecord } from "./types";

/** A shorter stall is mentioned only by a check that it spoiled. */
const NOTABLE_MS = 1000;
const OUTAGES_KEPT = 20;

const delayWords: Record<DelayCause, string> = {
  outage: "no server was running, or none could reach the database",
  hold: "the agent was on hold",
  blackout: "a blackout window had begun",
  previous_drill: "the drill before it had not ended",
  no_worker: "no worker of the agent was connected",
};

const awaited: Record<DelayCause, string> = {
  outage: "a server",
  hold: "the hold on its agent to end",
  blackout: "a blackout window to end",
  previous_drill: "the drill before it to end",
  no_worker: "a worker of its agent to connect",
};

export function describeWait(cause: DelayCause): string {
  return `It is waiting for ${awaited[cause]}.`;
}

export function describeMiss(cause: DelayCause): string {
  return `It had not started when the next was due, because ${delayWords[cause]}.`;
}

/** A missed drill never started, so its delay runs to the moment at which it was given up. */
export function delayOf(drill: DrillRecord): { cause: DelayCause; ms: number } | null {
  const { delayedBy, dueAt, status, createdAt, finishedAt } = drill;
  if (delayedBy === null || dueAt === null) return null;
  return { cause: delayedBy, ms: ((status === "missed" && finishedAt) || createdAt) - dueAt };
}

/** A server has been quiet for so long that it may be about to note an outage that a drill should name. */
export function mayHaveUnnotedOutage({ accountedUpTo }: Downtime, now: number): boolean {
  return accountedUpTo !== null && now - accountedUpTo >= NOTABLE_MS;
}

/** Longest first. */
export function outagesDuring({ createdAt }: DrillRecord, { outages }: Downtime): Outage[] {
  return outages
    .filter((outage) => outage.endedAt > createdAt && lengthOf(outage) >= NOTABLE_MS)
    .toSorted((a, b) => lengthOf(b) - lengthOf(a))
    .slice(0, OUTAGES_KEPT);
}

export function withCaveats(summary: string, drill: DrillRecord): string {
  const delay = delayOf(drill);
  const [longest] = drill.outages;
  return [
    summary,
    longest && `An outage cut through the drill. ${describeOutage(longest)}`,
    delay && `It started ${formatDuration(delay.ms)} late, because ${delayWords[delay.cause]}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
