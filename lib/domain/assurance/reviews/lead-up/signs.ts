/** Finds what an operator could have noticed before the hold: loops, high spending, streaks of failures, and rules' trips. */
import type { LeadUp, Sign } from "@/lib/contract/assurance/lead-up";
import { emptyMeter, type Meter } from "@/lib/domain/engine/model/meter";
import type { Exemption, TripRecord } from "@/lib/domain/engine/model/rules";
import type { Lineage } from "@/lib/domain/engine/model/scope";
import { limitOf } from "@/lib/domain/engine/rules/condition";
import { failuresAfter } from "@/lib/domain/engine/rules/counting";
import { isExempt, REPEATING_FROM } from "@/lib/domain/engine/rules/loops";
import { endOf, type RecordedOperation } from "@/lib/domain/engine/rules/trial";
import { describeFailures, describeLoop, describeTrip, quoted } from "@/lib/domain/engine/rules/words";
import { iso } from "@/lib/domain/shared/time";
import type { RuleCondition } from "@/sdk/src/protocol";

const FAILING_FROM = 5;
const SIGNS_KEPT = 10;

const worstKindsFirst = ["loop", "spending", "failures"] as const;

/** A run's worst loop, spending or streak of failures, with the time at which its first showed. */
export interface Trouble extends Omit<Sign, "kind" | "at"> {
  kind: (typeof worstKindsFirst)[number];
  at: number;
  /** Orders troubles of one kind. */
  size: number;
  /** The condition of a rule that would have caught it. */
  when: RuleCondition;
}

export function worstFirst(troubles: Trouble[]): Trouble[] {
  const rankOf = ({ kind }: Trouble): number => worstKindsFirst.indexOf(kind);
  return troubles.toSorted((one, other) => rankOf(one) - rankOf(other) || other.size - one.size);
}

export class StreakFinder {
  private readonly failures = new Map<string, Meter["failures"]>();
  private readonly streaks = new Map<string, Trouble>();

  constructor(private readonly exemptions: Exemption[]) {}

  add(operation: RecordedOperation, run: Lineage): void {
    const [runId, at, , name, , , , loop] = operation;
    const { agent } = run;
    if (loop && loop.times >= REPEATING_FROM && !isExempt(loop, run, this.exemptions)) {
      const beganEarlier = loop.times > REPEATING_FROM;
      const [size, text, when] = [loop.times, describeLoop(loop), { repeats: REPEATING_FROM }];
      this.note({ kind: "loop", runId, agent, at, beganEarlier, size, text, when });
    }
    const end = endOf(operation);
    if (!end) return;
    const failures = failuresAfter({ ...emptyMeter, failures: this.failures.get(runId) }, end);
    this.failures.set(runId, failures);
    if (!failures || failures.count < FAILING_FROM) return;
    const [size, text, when] = [failures.count, describeFailures(failures.count, [name]), { failures: FAILING_FROM }];
    this.note({ kind: "failures", runId, agent, at, beganEarlier: false, size, text, when });
  }

  private note(streak: Trouble): void {
    const key = `${streak.kind} ${streak.runId}`;
    const known = this.streaks.get(key);
    if (!known) this.streaks.set(key, streak);
    else if (streak.size > known.size) this.streaks.set(key, { ...known, size: streak.size, text: streak.text });
  }

  found(): Trouble[] {
    return [...this.streaks.values()];
  }
}

type TimedSign = Omit<Sign, "at"> & { at: number };

function toSign({ kind, runId, agent, at, beganEarlier, text }: TimedSign): Sign {
  return { kind, runId, agent, at: iso(at), beganEarlier, text };
}

function signOfTrip(trip: TripRecord): TimedSign {
  const { runId, agent, createdAt, ruleName, mode } = trip;
  const text = `The rule ${quoted(ruleName)} tripped${mode === "observe" ? ", and only observed" : ""}. ${describeTrip(trip)}`;
  return { kind: "trip", runId, agent, at: createdAt, beganEarlier: false, text };
}

/** `ownTrip` is the one among `trips` that placed the hold, if one did. */
export function signsOf(
  troubles: Trouble[],
  trips: TripRecord[],
  ownTrip: TripRecord | undefined,
  requestedAt: number,
): Pick<LeadUp, "signs" | "runsWithSigns" | "firstSign" | "firstSignToHoldMs"> {
  const ofTrips = trips.map(signOfTrip);
  // A trip wins a tie with the trouble that caused it, because it raised an alert.
  const [first] = [...ofTrips, ...troubles].sort((one, other) => one.at - other.at);
  // That trip counts the effect which it held, so the same trouble beside it would seem to give another count.
  const isToldByOwnTrip = ({ runId, when }: Trouble): boolean =>
    runId === ownTrip?.runId && limitOf(when).measure === limitOf(ownTrip.when).measure;
  const signs = [
    ...(ownTrip ? [signOfTrip(ownTrip)] : []),
    ...troubles.filter((trouble) => !isToldByOwnTrip(trouble)),
    ...trips.filter((trip) => trip !== ownTrip).map(signOfTrip),
  ];
  return {
    signs: signs.slice(0, SIGNS_KEPT).map(toSign),
    runsWithSigns: new Set(signs.map(({ runId }) => runId)).size,
    firstSign: first ? toSign(first) : null,
    firstSignToHoldMs: first ? Math.max(0, requestedAt - first.at) : null,
  };
}
