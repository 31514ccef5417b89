import type { EventView } from "@/lib/domain/events";
import type { Run, Scope } from "@/sdk/src/protocol";
import { workerOf } from "../workload";
import type { Attempt } from "../world/ledger";
import type { Evidence } from "./evidence";

/** Gives a sentence for each breach that it finds. */
export type Check = (file: CaseFile) => Iterable<string>;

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

export const operationOf = ({ runId, data }: OperationEvent): string => nameOf({ ...data, runId });

/** The evidence, indexed. It shares no rule with the server, whose mistakes it would then repeat. */
export class CaseFile {
  readonly runs: Map<string, Run>;
  readonly eventsByRun: Map<string | null, EventView[]>;
  /** Both by the effect's name. */
  readonly eventsByEffect: Map<string, OperationEvent[]>;
  readonly attemptsByEffect: Map<string, Attempt[]>;
  private readonly leaked = new Set<string | null>();

  constructor(readonly evidence: Evidence) {
    this.runs = new Map(evidence.runs.map((run) => [run.id, run]));
    this.eventsByRun = groupBy(evidence.events, ({ runId }) => runId);
    this.eventsByRun.delete(null);
    this.eventsByEffect = groupBy(evidence.events.filter(isAboutEffect), operationOf);
    this.attemptsByEffect = groupBy(evidence.attempts, nameOf);
    for (const { type, data } of evidence.events) {
      if (type === "write.strayed" && data.leaked) this.leaked.add(data.operationId);
    }
  }

  /** The run and its ancestors. */
  lineage(runId: string | null): Run[] {
    const run = runId === null ? undefined : this.runs.get(runId);
    return run ? [run, ...this.lineage(run.parentId)] : [];
  }

  isInScope(runId: string | null, scope: Scope): boolean {
    return this.lineage(runId).some(({ id, agent }) => {
      if ("runIds" in scope) return scope.runIds.includes(id);
      if ("agent" in scope) return scope.agent === agent;
      return "all" in scope || scope.labels.team === this.evidence.diary.runs.get(id)?.team;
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
          ([, { scope, letGo }]) =>
            this.isInScope(runId, scope) && !this.lineage(runId).some(({ id }) => letGo.has(id)),
        );
      yield [event, () => covering()?.[0] ?? undefined];
    }
  }

  admissionOf(attempt: Attempt): OperationEvent | undefined {
    const events = this.eventsByEffect.get(nameOf(attempt));
    return events?.find((event) => event.type === "operation.started" && event.data.label === attempt.entry);
  }

  /** The run was taken from its worker while this attempt was in flight. */
  isOrphan(attempt: Attempt): boolean {
    const events = this.eventsByEffect.get(nameOf(attempt)) ?? [];
    const admission = this.admissionOf(attempt);
    return admission !== undefined && events[events.indexOf(admission) + 1]?.type === "effect.unknown";
  }

  /** It shows as a leak, or else its worker could not know that it had landed, or did not live to say so. */
  isOwnedUpTo(attempt: Attempt): boolean {
    const isShown = this.leaked.has(this.admissionOf(attempt)?.data.operationId ?? "");
    return isShown || !attempt.answered || this.evidence.endedWorkers.includes(workerOf(attempt.entry));
  }

  /** The stated limit: it was on its way when `reconcile` said that it had not happened, and landed afterwards. */
  outlivedDenial({ idempotencyKey, askedAt, at, outcome }: Attempt): boolean {
    const isBetween = (time: number) => askedAt < time && time < at;
    const { denials } = this.evidence;
    return outcome === "landed" && denials.some((no) => no.idempotencyKey === idempotencyKey && isBetween(no.at));
  }
}
