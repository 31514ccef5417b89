/** Turns a run's events, newest first, into entries. An attempt at an operation is one entry, placed where it began. */
import type { EventData, EventType, EventView } from "@/lib/contract/engine/events";
import type { OperationStatus } from "@/lib/contract/engine/run-parts";
import type { FoldTotals, StoryEvent, StoryOperation } from "@/lib/contract/engine/story";
import { isModelCall, usageOfEnd } from "@/lib/domain/engine/model/usage";
import { nameOf } from "@/lib/domain/engine/run/journal";
import { iso } from "@/lib/domain/shared/time";
import type { Loop } from "@/sdk/src/protocol";
import { sumOf } from "./totals";

/** The events that are entries by themselves. Workers, checkpoints and a pause's phases are left to the timeline. */
export const toldEventTypes: readonly EventType[] = [
  "run.started",
  "run.completed",
  "run.failed",
  "run.killed",
  "run.blocked",
  "run.retried",
  "run.rewound",
  "run.advanced",
  "run.erased",
  "step.failed",
  "effect.unknown",
  "effect.resolved",
  "write.strayed",
  "message.sent",
  "message.skipped",
  "pause.requested",
  "pause.overdue",
  "pause.stopped",
  "pause.released",
  "resume.failed",
  "rule.tripped",
  "rule.unevaluable",
];

export interface ReadEntry {
  entry: StoryOperation | StoryEvent;
  /** The engine may have compared it with the run's earlier operations: a first admission, or a call that ended. */
  mayRepeat?: boolean;
  loop?: Loop | undefined;
}

type About = EventData["operation.started"];
type End = Partial<Omit<EventData["operation.ended"], "status">> & { status: OperationStatus };

export function totalsOf({ status, usage }: { status: OperationStatus; usage?: End["usage"] | null }): FoldTotals {
  return sumOf(usageOfEnd({ kind: "call", name: "", hasFailed: status === "failed", usage: usage ?? undefined }));
}

export function operationEntry(eventId: number | null, at: string, about: About, end: End): StoryOperation {
  const { operationId, kind } = about;
  const { status, usage, model } = end;
  const name = nameOf(about);
  return {
    type: "operation",
    eventId,
    at,
    operationId,
    kind,
    name,
    status,
    duplicate: end.duplicate === true,
    durationMs: end.durationMs ?? null,
    isModelCall: kind === "call" && isModelCall({ kind, name, hasFailed: false, usage, model }),
    model: model || null,
    usage: usage ?? null,
    childId: end.childId ?? null,
  };
}

export class EntryReader {
  /** The ends of attempts whose starts have yet to be read. */
  readonly #ends = new Map<string, End>();
  /** Operations whose wait at the gate is told by a later entry. */
  readonly #passed = new Set<string>();

  read(event: EventView): ReadEntry | undefined {
    const { id, at, type, data } = event;
    switch (type) {
      case "operation.ended": {
        if (data.kind !== "call" && data.kind !== "spawn" && !data.duplicate) {
          // An attached run's effect is recorded as failed, and then as unknown.
          this.#ends.set(data.operationId, { ...data, ...this.#ends.get(data.operationId) });
          return undefined;
        }
        this.#passed.add(data.operationId);
        const entry = operationEntry(id, iso(Date.parse(at) - data.durationMs), data, data);
        return { entry, mayRepeat: data.kind === "call" && data.status !== "dropped", loop: data.loop };
      }
      case "operation.started": {
        const isWait = data.kind === "sleep" || data.kind === "receive" || data.kind === "join";
        const entry = operationEntry(id, at, data, this.#takeEnd(data, isWait ? "waiting" : "in_flight"));
        this.#passed.add(data.operationId);
        return { entry, mayRepeat: data.kind === "effect" && !data.again, loop: data.loop };
      }
      case "effect.held":
        if (this.#passed.has(data.operationId)) return undefined;
        this.#passed.add(data.operationId);
        return { entry: operationEntry(id, at, data, this.#takeEnd(data, "held")) };
      case "effect.rejected":
        this.#ends.set(data.operationId, { status: "rejected" });
        return undefined;
      case "effect.unknown":
        this.#ends.set(data.operationId, { status: "unknown" });
    }
    return toldEventTypes.includes(type) ? { entry: { type: "event", event } } : undefined;
  }

  /** Forgets the ends whose starts will not be read, and gives what they used. */
  dropEnds(): FoldTotals {
    const totals = sumOf(...[...this.#ends.values()].map(totalsOf));
    this.#ends.clear();
    return totals;
  }

  #takeEnd({ operationId }: About, statusIfOpen: OperationStatus): End {
    const end = this.#ends.get(operationId);
    this.#ends.delete(operationId);
    return end ?? { status: statusIfOpen };
  }
}
