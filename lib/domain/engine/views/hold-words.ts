import { effectOf } from "@/lib/domain/engine/model/scope";
import { type Actor, mayEverywhere } from "@/lib/domain/shared/actors";
import { formatCount, formatList, plural } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";

export function describePlacer({ source, placedBy }: Pick<Hold, "source" | "placedBy">): string {
  const through = { operator: "", api: " (API)", drill: " (drill)", alert: " (alert)", rule: "" }[source];
  return `${placedBy.name}${through}`;
}

export const holdStages = [
  "pausing",
  "overdue",
  "blocked",
  "in doubt",
  "late",
  "paused",
  "partial",
  "ramping",
  "released",
] as const;

export type HoldStage = (typeof holdStages)[number];

export function stageOf({ releasedAt, runsPerSecond, overdue, counts, inDoubt, overBudget, parts }: Hold): HoldStage {
  if (releasedAt !== null) return "released";
  if (overdue) return "overdue";
  if (runsPerSecond !== null) return "ramping";
  if (counts.pausing > 0) return "pausing";
  if (counts.blocked > 0) return "blocked";
  if (inDoubt > 0) return "in doubt";
  if (overBudget > 0) return "late";
  return counts.released > 0 || parts?.some((part) => part.releasedAt !== null) ? "partial" : "paused";
}

/**
 * "7 of 9 paused", or on a stale page "Last seen: 7 of 9 stopped". `where` names the projects that were counted, if the
 * hold covers more than those.
 */
export function describeProgress(hold: Hold, isStale: boolean, where?: string): string {
  const counted = describeCounts(hold, isStale);
  return where
    ? `In ${where}${isStale ? "," : ":"} ${counted.replace(/^./, (initial) => initial.toLowerCase())}`
    : counted;
}

/** The `where` of a hold on all projects, for a reader who may not see them all. */
export function describeCounted({ parts }: Hold, reader: Pick<Actor, "role" | "roles">): string | undefined {
  if (!parts || mayEverywhere(reader, "read")) return undefined;
  return parts.length === 1 ? parts[0]?.project : `your ${parts.length} projects`;
}

/** It says that the effect is held only once no attempt at it can still land. */
function describeRunsAtEffect({ counts, inDoubt, stoppedAt, attemptsInFlight = 0 }: Hold, isStale: boolean): string {
  const { total, paused, pausing, blocked, released } = counts;
  const some = (count: number, words: string) => count > 0 && `${formatCount(count)} ${words}`;
  const facts = [
    attemptsInFlight > 0 && `${plural(attemptsInFlight, "attempt")} in flight`,
    total === 0 && "no run is waiting",
    paused > 0 && `${plural(paused, "run is", "runs are")} waiting`,
    pausing > 0 && `${plural(pausing, "run")} stopping`,
    some(blocked, "blocked"),
    some(inDoubt, "in doubt"),
    some(released, "released"),
  ]
    .filter(Boolean)
    .join(", ");
  if (isStale) return `Last seen: ${facts}`;
  return stoppedAt !== null && attemptsInFlight + inDoubt + released === 0
    ? `Held: ${facts}`
    : facts.replace(/^./, (initial) => initial.toUpperCase());
}

/** What a standing hold on an effect does, and what it leaves alone. Undefined for any other hold. */
export function explainEffectHold({ scope, releasedAt }: Pick<Hold, "scope" | "releasedAt">): string | undefined {
  const effect = effectOf(scope);
  if (effect === undefined || releasedAt !== null) return undefined;
  return `A run under this hold pauses when it reaches "${effect}". Other work goes on. So do that run's children.`;
}

/** A hold on a misspelt name looks like any other that no run has reached. Undefined unless this may be one. */
export function warnOfUnseenEffect({ scope, releasedAt, counts }: Hold, seen: readonly string[]): string | undefined {
  const effect = effectOf(scope);
  const hasHadRuns = counts.total + counts.finished + counts.released > 0;
  if (effect === undefined || releasedAt !== null || hasHadRuns || seen.includes(effect)) return undefined;
  const others =
    seen.length > 0
      ? ` Recent effects are ${formatList(
          seen.map((name) => `"${name}"`),
          5,
        )}.`
      : "";
  return `No recent effect is named "${effect}". If that is misspelt, or names a call, this hold stops nothing.${others}`;
}

function describeCounts(hold: Hold, isStale: boolean): string {
  const { scope, releasedAt, counts, inDoubt } = hold;
  if ("effect" in scope && releasedAt === null) return describeRunsAtEffect(hold, isStale);
  if ("effect" in scope && counts.total + counts.released === 0) return "No run was left waiting";
  if (releasedAt !== null && counts.total + counts.released === 0) return "No runs left to hold";
  if (releasedAt !== null) return `${plural(counts.total + counts.released, "run")} released`;
  // Released runs are counted too, or "All runs: 8 of 8 paused" would hide a ninth that is running.
  const released = counts.released > 0 ? `, ${formatCount(counts.released)} released` : "";
  const doubts = inDoubt > 0 ? `, ${formatCount(inDoubt)} in doubt` : "";
  if (counts.total === 0)
    return `${isStale ? "Last seen: none held" : released || doubts ? "None held" : "No runs to hold"}${doubts}${released}`;
  const share = `${formatCount(counts.paused)} of ${formatCount(counts.total)}`;
  const some =
    counts.attached < counts.total ? `${formatCount(counts.attached)} of the ${formatCount(counts.total)} ` : "";
  const attached = counts.attached > 0 ? ` (${some}attached: tools only)` : "";
  return `${isStale ? `Last seen: ${share} stopped` : `${share} paused`}${attached}${doubts}${released}`;
}

/**
 * A hold's progress for a screen reader. It leaves out the counts while they change, which would take too long to read
 * out.
 */
export function announceProgress(hold: Hold, isStale: boolean, where?: string): string {
  const stage = stageOf(hold);
  if (isStale) return "Not known";
  if (stage === "ramping") return "Resuming";
  if (stage === "pausing" || stage === "overdue") return "Pausing";
  return describeProgress(hold, false, where);
}
