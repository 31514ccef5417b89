/** What a drill's summary adds to its result: that it refused attached runs' tools, ran through an outage, or started late. */

import type { DelayCause } from "@/lib/contract/assurance/drills";
import { type Downtime, describeOutage, lengthOf, type Outage } from "@/lib/domain/engine/model/outages";
import { formatDuration } from "@/lib/domain/shared/format";
import type { DrillRecord } from "./records";
import { attachedRunsOf } from "./view";

/** A shorter stall is mentioned only by a check that it made inconclusive. */
const NOTABLE_MS = 1000;
const OUTAGES_KEPT = 20;

const delayWords: Record<DelayCause, string> = {
  outage: "no server was running, or none could reach the database",
  hold: "the agent was on hold",
  blackout: "a blackout window had begun",
  previous_drill: "the drill before it had not ended",
  no_worker: "no worker of the agent was connected",
  no_activity: "none of the agent's attached runs was using its tools",
};

const awaitedWords: Record<DelayCause, string> = {
  outage: "a server",
  hold: "the hold on its agent to end",
  blackout: "a blackout window to end",
  previous_drill: "the drill before it to end",
  no_worker: "a worker of its agent to connect",
  no_activity: "an attached run of its agent to use its tools",
};

export function describeWait(cause: DelayCause): string {
  return `It is waiting for ${awaitedWords[cause]}.`;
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

/**
 * Whether a server has been silent for so long that it may be about to record an outage that the drill should mention.
 */
export function mayHaveUnrecordedOutage({ accountedUpTo }: Downtime, now: number): boolean {
  return accountedUpTo !== null && now - accountedUpTo >= NOTABLE_MS;
}

/** The outages that the drill ran through and that are long enough to mention, longest first. */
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
    attachedRunsOf(drill) > 0 &&
      "Attached runs' tool calls waited or were refused until the drill's hold was released.",
    longest && `An outage happened during the drill. ${describeOutage(longest)}`,
    delay && `It started ${formatDuration(delay.ms)} late, because ${delayWords[delay.cause]}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
