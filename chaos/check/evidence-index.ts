import type { EventView } from "@/lib/contract/engine/events";
import type { Run, Scope } from "@/sdk/src/protocol";
import type { Reading } from "../shared/observations";
import { ADMISSION_MS, ATTACHED_AGENT, isInPython, PAYMENT, workerOf } from "../shared/workload";
import type { Attempt, Denial } from "../world/ledger";
import type { Grant } from "../world/proxy";
import type { Evidence } from "./evidence";

/** Gives a sentence for each breach that it finds. */
export type Check = (indexed: EvidenceIndex) => Iterable<string>;

/** The database's clock and ours are the same one, read to the millisecond. */
export const ROUNDING_MS = 2;

export const timeOf = ({ at }: EventView): number => Date.parse(at);

/** The period between the event that began a state and the one that ended it, if any did. */
export interface Period {
  from: EventView;
  until?: EventView | undefined;
}

/**
 * Whether the period certainly covered the whole of an operator's request. An event's time is taken before it commits.
 * So only the stream can prove that `from` had committed, and only the time of `until` can prove that it had not.
 */
export function lastedThrough({ from, until }: Period, { afterEventId, seenOn }: Reading): boolean {
  return from.id <= afterEventId && (!until || timeOf(until) > seenOn + ROUNDING_MS);
}

interface EffectName {
  runId: string | null;
  step: number;
  key: string;
}

export const nameOf = ({ runId, step, key }: EffectName): string => `run ${runId}, step ${step}, "${key}"`;

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export type OperationEvent = Extract<EventView, { data: { step: number; key: string } }>;

export const isAboutEffect = (event: EventView): event is OperationEvent =>
  "key" in event.data && "kind" in event.data && event.data.kind === "effect";

export const isAdmission = (event: EventView): event is OperationEvent & { type: "operation.started" } =>
  event.type === "operation.started" && isAboutEffect(event);

/** Whether a hold on the scope stops effects of this name, in the runs that it is for. */
export const stopsEffect = (scope: Scope, name: string | null): boolean =>
  !("effect" in scope) || scope.effect === name;

export const labelOf = ({ label, order, stepCall }: Attempt): string => label ?? (order ? PAYMENT : stepCall);

export const operationOf = ({ runId, data }: OperationEvent): string => nameOf({ ...data, runId });

/**
 * The evidence, indexed for the checks. It uses none of the server's own rules, so that it cannot repeat their
 * mistakes.
 */
export class EvidenceIndex {
  readonly runs: Map<string, Run>;
  readonly eventsByRun: Map<string | null, EventView[]>;
  /** Both by the effect's name. */
  readonly eventsByEffect: Map<string, OperationEvent[]>;
  readonly attemptsByEffect: Map<string, Attempt[]>;
  readonly attemptsByRun: Map<string, Attempt[]>;
  private readonly grantsByOperation: Map<string, Grant[]>;
  private readonly leaked = new Set<string | null>();

  constructor(readonly evidence: Evidence) {
    this.runs = new Map(evidence.runs.map((run) => [run.id, run]));
    this.eventsByRun = groupBy(evidence.events, ({ runId }) => runId);
    this.eventsByRun.delete(null);
    this.eventsByEffect = groupBy(evidence.events.filter(isAboutEffect), operationOf);
    this.attemptsByEffect = groupBy(evidence.attempts, nameOf);
    this.attemptsByRun = groupBy(evidence.attempts, ({ runId }) => runId);
    this.grantsByOperation = groupBy(evidence.grants, ({ operationId }) => operationId);
    for (const { type, data } of evidence.events) {
      if (type === "write.strayed" && data.leaked) this.leaked.add(data.operationId);
    }
  }

  /** The run and its ancestors. */
  lineage(runId: string | null): Run[] {
    const run = runId === null ? undefined : this.runs.get(runId);
    return run ? [run, ...this.lineage(run.parentId)] : [];
  }

  isAttached(runId: string | null): boolean {
    return this.runs.get(runId ?? "")?.agent === ATTACHED_AGENT;
  }

  isInPython(runId: string | null): boolean {
    return isInPython(this.runs.get(runId ?? "")?.agent);
  }

  /** An effect counts once, however often it is admitted. */
  isFirstAdmission(event: EventView): boolean {
    return isAdmission(event) && this.eventsByEffect.get(operationOf(event))?.find(isAdmission) === event;
  }

  /** A scope's `effect` is left to `stopsEffect`. */
  isInScope(runId: string | null, scope: Scope): boolean {
    return this.lineage(runId).some(({ id, agent }) => {
      if ("runIds" in scope) return scope.runIds.includes(id);
      if ("agent" in scope) return scope.agent === agent;
      return !("labels" in scope) || scope.labels.team === this.evidence.observations.runs.get(id)?.team;
    });
  }

  /** Each event, with a function that gives a hold which covered its run at that point of the log. */
  *withHolds(): Generator<[EventView, () => string | undefined]> {
    const standing = new Map<string | null, { scope: Scope; letGo: Set<string> }>();
    for (const event of this.evidence.events) {
      const { type, data, holdId, runId } = event;
      if (type === "hold.placed") standing.set(holdId, { scope: data.scope, letGo: new Set() });
      if (type === "hold.runs_released") for (const id of data.runIds) standing.get(holdId)?.letGo.add(id);
      if (type === "hold.released") standing.delete(holdId);
      const covering = () =>
        [...standing].find(
          ([id, { scope, letGo }]) =>
            (id === holdId || stopsEffect(scope, isAboutEffect(event) ? event.data.label : null)) &&
            this.isInScope(runId, scope) &&
            !this.lineage(runId).some(({ id }) => letGo.has(id)),
        );
      yield [event, () => covering()?.[0] ?? undefined];
    }
  }

  /**
   * The event that admitted this attempt. Where the label does not name the call of `step` that made it, its
   * admission is taken to be the first after it was asked for.
   */
  admissionOf(attempt: Attempt): OperationEvent | undefined {
    const isOwn = (event: OperationEvent) =>
      labelOf(attempt) === attempt.stepCall
        ? event.data.label === attempt.stepCall
        : timeOf(event) >= attempt.askedOn - ROUNDING_MS;
    return this.eventsByEffect
      .get(nameOf(attempt))
      ?.find((event) => event.type === "operation.started" && isOwn(event));
  }

  /** What the log says of this attempt's effect after its admission. */
  eventsAfterAdmission(attempt: Attempt): OperationEvent[] {
    const events = this.eventsByEffect.get(nameOf(attempt)) ?? [];
    const admission = this.admissionOf(attempt);
    return admission ? events.slice(events.indexOf(admission) + 1) : [];
  }

  /** The run was taken from its worker while this attempt was in flight, and the admission was given up. */
  private orphaningOf(attempt: Attempt): OperationEvent | undefined {
    const [next] = this.eventsAfterAdmission(attempt);
    return next?.type === "effect.unknown" ? next : undefined;
  }

  /** Its function began after the run had a new owner, or on an admission that had both expired and been given up. */
  beganTooLate(attempt: Attempt): boolean {
    const orphaning = this.orphaningOf(attempt);
    if (!orphaning) return false;
    const events = this.eventsByRun.get(attempt.runId) ?? [];
    const handover = events.find(({ id, type }) => id > orphaning.id && type === "run.assigned");
    const grants = this.grantsByOperation.get(orphaning.data.operationId) ?? [];
    const grant = grants.findLast(({ passedOn }) => passedOn <= attempt.beganOn + ROUNDING_MS);
    const expiry = Math.max(timeOf(orphaning), (grant?.passedOn ?? 0) + ADMISSION_MS);
    return attempt.beganOn > Math.min(expiry, handover ? timeOf(handover) : expiry) + ROUNDING_MS;
  }

  /** The only attempt that nothing can stop: its run was taken from its worker, and its function had begun in time. */
  wasUnstoppable(attempt: Attempt): boolean {
    return this.orphaningOf(attempt) !== undefined && !this.beganTooLate(attempt);
  }

  /**
   * Whether the attempt was reported as a leak, or could not have been: its worker got no answer from the ledger, or
   * was killed.
   */
  isReportedIfPossible(attempt: Attempt): boolean {
    const isShown = this.leaked.has(this.admissionOf(attempt)?.data.operationId ?? "");
    return isShown || !attempt.answered || this.evidence.endedWorkers.includes(workerOf(attempt.stepCall));
  }

  /**
   * Whether the attempt had begun when `reconcile` said that it had not happened, and landed afterwards. That is a
   * documented limit of `reconcile`.
   */
  outlivedDenial(attempt: Attempt): boolean {
    const { idempotencyKey, beganAt, at, outcome } = attempt;
    const isOfIt = (no: Denial) => no.idempotencyKey === idempotencyKey && beganAt < no.at && no.at < at;
    return outcome === "landed" && this.wasUnstoppable(attempt) && this.evidence.denials.some(isOfIt);
  }
}
