/**
 * What a live drill can show of attached runs. It has no worker to signal and no resume to watch, so it rests on two
 * things: an open effect that ends in time, and a request that the gate holds. A run that does neither shows nothing,
 * since an agent that has gone away, or has stopped asking, looks just the same.
 */
import type { CheckCode, DrillCheck } from "@/lib/contract/assurance/drills";
import type { PauseRecord } from "@/lib/domain/engine/model/records";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { check, faultCheck } from "./check";
import { type DrillEvidence, type GateEvent, hasOnlyAttachedRuns } from "./evidence";

const NO_CHECKPOINT = "An attached run has no checkpoint.";

const whySkipped: Partial<Record<CheckCode, string>> = {
  signal: "An attached run gets no signal. Its gate shuts as the hold is placed.",
  checkpoint: NO_CHECKPOINT,
  checkpoint_intact: NO_CHECKPOINT,
  checkpoint_loads: NO_CHECKPOINT,
  leases: "An attached run holds no leases.",
  replay: "An attached run is never replayed.",
  no_repeats: "Pausepoint cannot tell an attached agent's repeat from new work.",
  progress: "A release only opens the gate. Whether the agent goes on is not tested.",
};

const NOTHING_SHOWN =
  "No attached run had an effect to finish, or asked for one while it was held, so nothing shows that a pause reaches its tools.";
const WAY_ON = "Run the drill while the agent is using its tools, or hold it for longer.";

function eventsUnderHold({ gateEvents = [], holds }: DrillEvidence, pause: PauseRecord): GateEvent[] {
  const hold = holds.find(({ id }) => id === pause.holdId);
  if (!hold) return [];
  const until = Math.min(hold.releasedAt ?? Number.POSITIVE_INFINITY, pause.releasedAt ?? Number.POSITIVE_INFINITY);
  // Times are in whole milliseconds, so an admission in the hold's first or last may have been outside it.
  return gateEvents.filter(
    ({ type, runId, at }) =>
      runId === pause.runId && (type === "effect.held" ? at >= hold.createdAt : at > hold.createdAt) && at < until,
  );
}

function gateCheck(evidence: DrillEvidence, pauses: PauseRecord[]): DrillCheck {
  const events = pauses.flatMap((pause) => eventsUnderHold(evidence, pause));
  const admitted = events
    .filter(({ type }) => type === "operation.started")
    .map(({ runId }) => ({ runId, message: "An effect was admitted while the hold stood." }));
  if (events.length > 0)
    return faultCheck("gate", admitted, ["passed", `It held ${plural(events.length, "request")}, and admitted none.`]);
  if (pauses.some(({ drainedEffects }) => drainedEffects > 0))
    return check("gate", "skipped", "No attached run asked for anything while it was held.");
  // Idle attached runs must not spoil what the drill shows of the runs that workers have.
  return hasOnlyAttachedRuns(evidence)
    ? check("gate", "inconclusive", `${NOTHING_SHOWN} ${WAY_ON}`)
    : check("gate", "skipped", NOTHING_SHOWN);
}

/** Adds the check of the gate. If no run has a worker, it also sets aside the checks that need one. */
export function withAttachedChecks(checks: DrillCheck[], evidence: DrillEvidence): DrillCheck[] {
  if (!evidence.runs.some(({ session }) => session)) return checks;
  const pauses = evidence.pauses.filter(({ attached }) => attached);
  const gate = gateCheck(evidence, pauses);
  if (!hasOnlyAttachedRuns(evidence)) return [...checks, gate];
  const fitted = checks.map((each) => {
    const isEmptyPass = each.code === "no_leaks" && each.status === "passed" && gate.status === "inconclusive";
    const why = isEmptyPass ? "No effect was open or asked for, so none could leak." : whySkipped[each.code];
    return why ? check(each.code, "skipped", why) : each;
  });
  return [gate, ...fitted].toSorted((a, b) => Number(a.code in whySkipped) - Number(b.code in whySkipped));
}

/** What a drill that passed showed of its attached runs. Undefined if it had none. */
export function describeAttachedStops({ pauses }: DrillEvidence): string | undefined {
  const stops = pauses.filter(({ attached, stoppedAt }) => attached && stoppedAt !== null);
  if (stops.length === 0) return undefined;
  const slowestMs = Math.max(...stops.map(({ requestedAt, stoppedAt }) => (stoppedAt ?? requestedAt) - requestedAt));
  return `The tools of ${plural(stops.length, "attached run")} stopped within ${formatDuration(slowestMs)}, which shows nothing of a checkpoint or a resume.`;
}
