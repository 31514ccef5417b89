/** Which commands a hold allows, and what will become of it if nobody gives one. */
import { plural } from "@/lib/domain/shared/format";
import type { Hold } from "@/sdk/src/protocol";
import { futile, offered, refused, type Way } from "./way";

export type HoldCommand = "release" | "releaseSome" | "ramp" | "setEndTime" | "pauseAgain";

const ALREADY_RELEASED = "The hold has already been released.";

function pauseAgain({ scope, releasedAt, runsPerSecond, counts }: Hold): Way {
  if ("runIds" in scope && counts.total + counts.released === 0) return futile("Its runs have all finished.");
  const hasLetGo = releasedAt !== null || runsPerSecond !== null || counts.released > 0;
  return hasLetGo ? offered : futile("It holds all its runs.");
}

export function waysOfHold(hold: Hold): Record<HoldCommand, Way> {
  const stands = hold.releasedAt === null;
  const release = stands ? offered : futile(ALREADY_RELEASED);
  const inParts = stands && hold.counts.total < 2 ? futile("It holds fewer than two runs.") : release;
  return {
    release,
    releaseSome: inParts,
    ramp: inParts,
    setEndTime: stands ? offered : refused(ALREADY_RELEASED),
    pauseAgain: pauseAgain(hold),
  };
}

/** Why a hold with no unfinished run still stands, and how it ends. Undefined for any other, and for one on an effect. */
export function explainEmptyHold({ scope, releasedAt, counts, inDoubt }: Hold): string | undefined {
  if (releasedAt !== null || counts.total > 0 || "effect" in scope) return undefined;
  if (!("runIds" in scope)) return "Any run that starts under this hold will wait here.";
  return inDoubt > 0
    ? "Its runs have finished, but it stands so that the doubt stays in view. Settle what is unknown, or release it once you have looked."
    : "Its runs have finished. It ends by itself in a few seconds, unless one of them has failed: it then stays, to hold that run if it is retried.";
}

/** How many runs each of the hold's ramps would have to release. A hold on all projects has a ramp in each. */
export function runsPerRamp(hold: Hold): number[] {
  return (hold.parts ?? [hold]).map(({ counts }) => counts.total);
}

/** The warning that the hold's end time comes before a ramp at this rate would finish. Undefined if it does not. */
export function warnOfCutRamp(hold: Hold, runsPerSecond: number | null, now: number): string | undefined {
  const { endsAt, releasedAt } = hold;
  if (endsAt === null || releasedAt !== null || !runsPerSecond) return undefined;
  const inTime = 1 + (Math.max(0, Date.parse(endsAt) - now) / 1000) * runsPerSecond;
  const left = runsPerRamp(hold).reduce((sum, runs) => sum + Math.max(0, Math.ceil(runs - inTime)), 0);
  if (left <= 0) return undefined;
  return `The hold's end time comes before the ramp would finish, and will release about ${plural(left, "run")} at once.`;
}
