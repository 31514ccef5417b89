import { isOverBudget } from "@/lib/domain/engine/model/budget";
import { type FactsByRun, presentDoubts, toDoubt } from "@/lib/domain/engine/model/doubt";
import { type Meter, meterOf } from "@/lib/domain/engine/model/meter";
import type { HoldRecord, PauseRecord, RunRecord, World } from "@/lib/domain/engine/model/records";
import { holdsCovering } from "@/lib/domain/engine/model/scope";
import { repeatingOf } from "@/lib/domain/engine/rules/loops";
import { iso } from "@/lib/domain/shared/time";
import { type DrainWait, type RunStatus, type RunSummary, traceFieldsOf } from "@/sdk/src/protocol";
import { toPause } from "./pause";

/** How long a run may wait for a worker before it shows as overdue. */
export const LONG_QUEUE_WAIT_MS = 30_000;

/** A run with one of these statuses is shown as `pausing` as soon as a hold commits, even before its row is updated. */
export const interruptibleStatuses = ["queued", "running", "resuming"] as const satisfies RunStatus[];

const DOUBTS_SHOWN = 20;

const drainCauses: Record<DrainWait, string> = {
  effects: "An effect is still in flight.",
  calls: "A call is still within its grace period.",
  untracked_code: "The step is running code outside any call or effect, which a pause cannot interrupt.",
  clean_up: "The step is running its clean-up.",
  checkpoint: "Its checkpoint is not stored yet.",
  descendants: "Its children have not all stopped.",
};

function overduePauseCause(run: RunRecord, pause: PauseRecord): string {
  if (run.saveError !== null) return `Its worker's write could not be stored: ${run.saveError}`;
  if (pause.waitingOn === null) return "Its worker has not acknowledged the pause.";
  const effect = run.inFlight.find(({ kind }) => kind === "effect");
  return effect ? `The effect "${effect.label ?? effect.key}" is still in flight.` : drainCauses[pause.waitingOn];
}

function overdueOf(run: RunRecord, pause: PauseRecord | null, now: number): RunSummary["overdue"] {
  if (pause?.stoppedAt === null && isOverBudget(pause, now)) return { cause: overduePauseCause(run, pause) };
  if (run.readyAt !== null && now > run.readyAt + LONG_QUEUE_WAIT_MS) {
    return { cause: `No connected worker of "${run.agent}" has had room for it.` };
  }
  return null;
}

/**
 * A large release reaches its runs' rows a chunk at a time, and meanwhile a descendant of this run may go back to work.
 * So a run is shown as `queued` as soon as its last hold is released, even before its row is updated.
 */
function isNewlyReleased({ status, holdIds }: RunRecord, world: World): boolean {
  return status === "paused" && holdIds.length > 0 && holdIds.every((id) => world.releasingHoldIds.includes(id));
}

/** A parent that only holds on effects have paused may have children at work, which any other hold has yet to stop. */
function isPausedAlone({ status, hasChildren, holdIds }: RunRecord, covering: HoldRecord[]): boolean {
  const joined = covering.filter(({ id }) => holdIds.includes(id));
  return status === "paused" && hasChildren && joined.length > 0 && joined.every(({ scope }) => "effect" in scope);
}

function isOwnHold({ scope, source, endsAt, runsPerSecond }: HoldRecord, runId: string): boolean {
  const endsByItself = source === "drill" || endsAt !== null || runsPerSecond !== null;
  return !endsByItself && "runIds" in scope && scope.runIds.every((id) => id === runId);
}

/** Given a `hold` that covers the run, its doubts are those of that hold's stop. */
export function toRunSummary(
  run: RunRecord,
  pause: PauseRecord | null,
  world: World,
  facts: FactsByRun,
  { hold, familyMeter }: { hold?: HoldRecord | undefined; familyMeter?: Meter | null } = {},
): RunSummary {
  const { now } = world;
  const holds = run.finishedAt === null ? holdsCovering(world.holds, run) : [];
  const holdIds = holds.map(({ id }) => id);
  const afterRelease = isNewlyReleased(run, world) ? (run.session ? "running" : "queued") : run.status;
  const hasWorkToStop = interruptibleStatuses.some((status) => status === afterRelease) || isPausedAlone(run, holds);
  const isNewlyHeld = hasWorkToStop && holdIds.some((id) => !run.holdIds.includes(id));
  const workAtRiskMs = run.workingSince === null ? null : Math.max(0, now - run.workingSince);
  const status = isNewlyHeld ? "pausing" : afterRelease;
  const under = run.finishedAt === null ? holdIds : run.holdIds;
  const inQuestion = hold && under.includes(hold.id) ? [hold] : world.holds;
  const doubts = presentDoubts({ ...run, status, holdIds: under, pause }, inQuestion, facts);
  return {
    id: run.id,
    agent: run.agent,
    kind: run.session ? "attached" : "worker",
    session: run.session && {
      key: run.sessionKey ?? "",
      via: run.session.via,
      lastSeenAt: iso(run.session.lastSeenAt),
      waitingRepeats: run.session.waitingRepeats ?? 0,
      endedBy: run.session.endedBy ?? null,
    },
    status,
    blockers: run.blockers.map(({ code, message }) => ({ code, message })),
    warnings: run.warnings ?? [],
    doubts: doubts.slice(0, DOUBTS_SHOWN).map((fact) => toDoubt(fact, run.id)),
    labels: run.labels,
    parentId: run.parentId,
    isDrill: run.isDrill,
    traceId: run.trace ? traceFieldsOf(run.trace).traceId : undefined,
    step: run.step,
    journalLength: run.journalLength,
    version: run.version,
    epoch: run.epoch,
    workerId: run.workerId,
    progress: run.progress,
    inFlight: run.inFlight.map((operation) => ({ ...operation, startedAt: iso(operation.startedAt) })),
    waitingFor: run.waitingFor,
    heldEffects: run.heldEffects,
    workAtRiskMs,
    coarse: workAtRiskMs !== null && workAtRiskMs > world.settingsOf(run.agent).gapWarnMs,
    overdue: overdueOf(run, pause, now),
    saveError: run.saveError,
    holdIds,
    heldByDrill: holds.length > 0 && holds.every(({ source }) => source === "drill"),
    hasOwnHold: holds.some((each) => isOwnHold(each, run.id)),
    advancing: run.advanceUntil !== null,
    // A newly held run's latest pause is an earlier one, and would be mistaken for the pause that is now beginning.
    pause: pause && !isNewlyHeld ? toPause(pause, now, { isStopInDoubt: doubts.length > 0, facts }) : null,
    usage: (familyMeter ?? meterOf(run)).usage,
    isUsagePartial: (familyMeter ?? meterOf(run)).lacksHistory,
    repeating: run.finishedAt === null ? repeatingOf(run, world.exemptions) : null,
    failures: run.failures,
    error: run.error,
    leaks: run.leaks,
    startedBy: run.startedBy,
    createdAt: iso(run.createdAt),
    lastCheckpointAt: iso(run.lastCheckpointAt),
    finishedAt: iso(run.finishedAt),
    erasedAt: iso(run.erasedAt),
  };
}
