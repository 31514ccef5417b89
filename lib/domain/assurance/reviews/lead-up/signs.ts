/** Finds what an operator could have noticed before the hold: loops, streaks of failures, and rules' trips. */
import type { LeadUp, Sign } from "@/lib/contract/assurance/lead-up";
import { emptyMeter, type Meter } from "@/lib/domain/engine/model/meter";
import type { TripRecord } from "@/lib/domain/engine/model/rules";
import { failuresAfter } from "@/lib/domain/engine/rules/counting";
import { REPEATING_FROM } from "@/lib/domain/engine/rules/loops";
import { endOf, type RecordedOperation } from "@/lib/domain/engine/rules/trial";
import { describeFailures, describeLoop, describeTrip, quoted } from "@/lib/domain/engine/rules/words";
import { iso } from "@/lib/domain/shared/time";

export const FAILING_FROM = 5;
const SIGNS_KEPT = 10;

/** A run's longest loop or streak of failures, with the time of its first. */
export interface Streak {
  kind: "loop" | "failures";
  runId: string;
  agent: string;
  at: number;
  beganEarlier: boolean;
  length: number;
  names: string[];
}

export class StreakFinder {
  private readonly failures = new Map<string, Meter["failures"]>();
  private readonly streaks = new Map<string, Streak>();

  add(operation: RecordedOperation, agent: string): void {
    const [runId, at, , name, , , , loop] = operation;
    if (loop && loop.times >= REPEATING_FROM) {
      const beganEarlier = loop.times > REPEATING_FROM;
      this.note({ kind: "loop", runId, agent, at, beganEarlier, length: loop.times, names: loop.names });
    }
    const end = endOf(operation);
    if (!end) return;
    const failures = failuresAfter({ ...emptyMeter, failures: this.failures.get(runId) }, end);
    this.failures.set(runId, failures);
    if (failures && failures.count >= FAILING_FROM)
      this.note({ kind: "failures", runId, agent, at, beganEarlier: false, length: failures.count, names: [name] });
  }

  private note(streak: Streak): void {
    const key = `${streak.kind} ${streak.runId}`;
    const known = this.streaks.get(key);
    if (!known) this.streaks.set(key, streak);
    else if (streak.length > known.length)
      this.streaks.set(key, { ...known, length: streak.length, names: streak.names });
  }

  /** Loops come before failures, and the longest of each first. */
  worstFirst(): Streak[] {
    const longestFirst = [...this.streaks.values()].sort((one, other) => other.length - one.length);
    return ["loop", "failures"].flatMap((kind) => longestFirst.filter((streak) => streak.kind === kind));
  }
}

function signOfStreak({ length, names, at, ...streak }: Streak): Sign {
  const text = streak.kind === "loop" ? describeLoop({ names, times: length }) : describeFailures(length, names);
  return { ...streak, at: iso(at), text };
}

function signOfTrip(trip: TripRecord): Sign {
  const { runId, agent, createdAt, ruleName, mode } = trip;
  const text = `The rule ${quoted(ruleName)} tripped${mode === "observe" ? ", and only observed" : ""}. ${describeTrip(trip)}`;
  return { kind: "trip", runId, agent, at: iso(createdAt), beganEarlier: false, text };
}

export function signsOf(
  streaks: Streak[],
  trips: TripRecord[],
  requestedAt: number,
): Pick<LeadUp, "signs" | "runsWithSigns" | "firstSign" | "firstSignToHoldMs"> {
  const [ofStreaks, ofTrips] = [streaks.map(signOfStreak), trips.map(signOfTrip)];
  // A trip wins a tie with the streak that caused it, because it raised an alert.
  const [firstSign = null] = [...ofTrips, ...ofStreaks].sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
  const signs = [...ofStreaks, ...ofTrips];
  return {
    signs: signs.slice(0, SIGNS_KEPT),
    runsWithSigns: new Set(signs.map(({ runId }) => runId)).size,
    firstSign,
    firstSignToHoldMs: firstSign && Math.max(0, requestedAt - Date.parse(firstSign.at)),
  };
}
