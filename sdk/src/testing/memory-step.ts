import { createHash } from "node:crypto";
import type { Journal } from "../execution/journal.ts";
import type { Answer, Item, OperationKind, Outcome, SettledOperation } from "../protocol/index.ts";

type ItemOf<Type> = Extract<Item, { type: Type }>;

export interface MemoryEffect {
  intent: ItemOf<"effect_intent">;
  idempotencyKey: string;
  status: "in_flight" | "unknown" | "settled" | "forgotten";
  /** How its function really ended, even if the worker crashed before it could say so. */
  truth: ItemOf<"effect_ended"> | undefined;
  /** How often its function has succeeded. */
  successes: number;
}

/** What the server would keep of one step: its journal, and its effects. */
export class MemoryStep {
  readonly number: number;
  journal: SettledOperation[] = [];
  failures = 0;
  readonly effects = new Map<string, MemoryEffect>();
  /** The key of every operation that has begun, in any execution. */
  readonly keys = new Set<string>();
  /** When each wait with a time-out is due. */
  readonly deadlines = new Map<string, number>();
  readonly waits = new Map<string, ItemOf<"wait">>();
  readonly #runId: string;

  constructor(runId: string, number: number) {
    this.#runId = runId;
    this.number = number;
  }

  get hasEffectInFlight(): boolean {
    return this.#withStatus("in_flight").length > 0;
  }

  forReplay(): Journal {
    const unknownEffects = this.#withStatus("unknown").map(({ intent: { key, kind }, idempotencyKey }) => ({
      key,
      kind,
      idempotencyKey,
    }));
    return { journal: [...this.journal], unknownEffects };
  }

  idFor(key: string): string {
    return stableId(this.#runId, this.number, key);
  }

  settle(key: string, kind: OperationKind, outcome: Outcome): Answer {
    this.journal.push({ key, kind, outcome });
    const effect = this.effects.get(key);
    if (effect) effect.status = "settled";
    return { type: "settled", outcome };
  }

  admit(intent: ItemOf<"effect_intent">): Answer {
    const { key, kind, idempotent } = intent;
    const earlier = this.effects.get(key);
    // The real server would block the run here until an operator says what happened. The simulation saw how the effect
    // ended, so it gives that answer itself.
    if (earlier?.status === "unknown" && !idempotent && earlier.truth) {
      return this.settle(key, kind, earlier.truth.outcome);
    }
    const idempotencyKey = this.idFor(key);
    const successes = earlier?.successes ?? 0;
    this.effects.set(key, { intent, idempotencyKey, status: "in_flight", truth: undefined, successes });
    return { type: "admitted", operationId: key, idempotencyKey };
  }

  witness(end: ItemOf<"effect_ended">): MemoryEffect | undefined {
    const effect = this.effects.get(end.operationId);
    if (effect) effect.truth = end;
    if (effect && "value" in end.outcome) effect.successes++;
    return effect;
  }

  reconciled({ key, verdict }: ItemOf<"reconciled">): Answer {
    const effect = this.effects.get(key);
    if (!effect || "error" in verdict) return { type: "ok" };
    if (verdict.happened) return this.settle(key, effect.intent.kind, { value: verdict.result });
    effect.status = "forgotten";
    return { type: "ok" };
  }

  /** A retry forgets only the failures that escaped the step. */
  forget(escapedKeys: string[]): void {
    this.journal = this.journal.filter(({ key }) => !escapedKeys.includes(key));
    for (const effect of escapedKeys.flatMap((key) => this.effects.get(key) ?? [])) {
      effect.status = effect.intent.idempotent || effect.truth?.notPerformed ? "forgotten" : "unknown";
      effect.truth = undefined;
    }
  }

  workerLost(): void {
    for (const effect of this.#withStatus("in_flight")) effect.status = "unknown";
  }

  #withStatus(status: MemoryEffect["status"]): MemoryEffect[] {
    return [...this.effects.values()].filter((effect) => effect.status === status);
  }
}

/** Shaped like the server's ids, but the same in every trial, so that results which hold one can be compared. */
export function stableId(...parts: (string | number)[]): string {
  const hex = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*$/, "$1-$2-4$3-8$4-$5");
}
