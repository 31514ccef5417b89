import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Journal } from "../execution/journal.ts";
import {
  type Answer,
  type Item,
  isMadeFromArguments,
  isProgress,
  type OperationKind,
  type Outcome,
  type SettledOperation,
} from "../protocol/index.ts";

type ItemOf<Type> = Extract<Item, { type: Type }>;

export interface MemoryEffect {
  intent: ItemOf<"effect_intent">;
  idempotencyKey: string;
  status: "in_flight" | "unknown" | "settled" | "forgotten";
  /** An earlier attempt had the same idempotency key. */
  followsAttempt: boolean;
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
  /** Set for a function agent. */
  progressResetsFailures = false;
  /** What the two effects of a `journal_mismatch` asked for, to follow its message. */
  mismatch: string | undefined;
  /** The details of the latest intent under each key, admitted or not. */
  readonly details = new Map<string, string | undefined>();
  readonly effects = new Map<string, MemoryEffect>();
  /** The key of every operation that has begun, in any execution. */
  readonly keys = new Set<string>();
  /** When each wait with a time-out is due. */
  readonly deadlines = new Map<string, number>();
  readonly waits = new Map<string, ItemOf<"wait">>();
  readonly #runId: string;
  /** The failed effects that may have happened all the same. Every step of a run has the same set. */
  readonly #ambiguous: Set<MemoryEffect>;

  constructor(runId: string, number = 0, ambiguous = new Set<MemoryEffect>()) {
    this.#ambiguous = ambiguous;
    this.#runId = runId;
    this.number = number;
  }

  next(): MemoryStep {
    const { progressResetsFailures } = this;
    return Object.assign(new MemoryStep(this.#runId, this.number + 1, this.#ambiguous), { progressResetsFailures });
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
    const withHash = <Entry extends { key: string }>(entry: Entry): Entry => {
      const details = this.effects.get(entry.key)?.intent.details;
      return details && !isMadeFromArguments(entry.key)
        ? { ...entry, detailsSha256: createHash("sha256").update(details).digest("hex") }
        : entry;
    };
    return { journal: this.journal.map(withHash), unknownEffects: unknownEffects.map(withHash) };
  }

  idFor(key: string): string {
    return stableId(this.#runId, this.number, key);
  }

  settle(key: string, kind: OperationKind, outcome: Outcome): Answer {
    this.journal.push({ key, kind, outcome });
    if (this.progressResetsFailures && isProgress({ kind, outcome })) this.failures = 0;
    const effect = this.effects.get(key);
    if (effect) effect.status = "settled";
    return { type: "settled", outcome };
  }

  admit(intent: ItemOf<"effect_intent">): Answer {
    const { key } = intent;
    const earlier = this.effects.get(key);
    if (earlier?.status === "in_flight") return { type: "refused", message: `"${key}" was asked for twice` };
    // It is still unknown because its `reconcile` could not tell.
    if (earlier?.status === "unknown" && !intent.idempotent) {
      const answer = this.#resolveAsOperator(earlier);
      if (answer) return answer;
    }

    const first = earlier ? undefined : this.#takeFirstAttempt(intent);
    const idempotencyKey = (earlier ?? first)?.idempotencyKey ?? this.idFor(key);
    // A repeat is unknown for as long as its first attempt is, and is settled in the same ways.
    const mustWait = first !== undefined && !first.intent.idempotent;
    this.effects.set(key, {
      intent,
      idempotencyKey,
      status: mustWait ? "unknown" : "in_flight",
      followsAttempt: (earlier ?? first) !== undefined,
      truth: undefined,
      successes: earlier?.successes ?? 0,
    });
    return mustWait ? { type: "held" } : { type: "admitted", operationId: key, idempotencyKey };
  }

  /** An effect with the same label and equal details as one that may have happened is a repeat of that one. */
  #takeFirstAttempt({ kind, key, label, details }: ItemOf<"effect_intent">): MemoryEffect | undefined {
    if (kind !== "effect" || details === undefined) return undefined;
    const first = [...this.#ambiguous].find(
      ({ intent }) =>
        (intent.label ?? intent.key) === (label ?? key) &&
        intent.details !== undefined &&
        isDeepStrictEqual(JSON.parse(intent.details), JSON.parse(details)),
    );
    if (first) this.#ambiguous.delete(first);
    return first;
  }

  end(item: ItemOf<"effect_ended">): Answer {
    const effect = this.witness(item);
    if (!effect) return { type: "refused", message: "no intent" };
    const { key, kind, idempotent } = effect.intent;
    // A definite error does not show that an earlier attempt under the same idempotency key did nothing.
    const mayHaveHappened = item.maybePerformed !== undefined || (idempotent && effect.followsAttempt);
    if (kind === "effect" && "error" in item.outcome && mayHaveHappened) this.#ambiguous.add(effect);
    return this.settle(key, kind, item.outcome);
  }

  /** The unknown effects for which the server would block the run, because a replay cannot settle them. */
  awaitingOperator(): MemoryEffect[] {
    return this.#withStatus("unknown").filter(({ intent }) => !intent.idempotent && !intent.reconcilable);
  }

  resolveAsOperator(): void {
    for (const effect of this.awaitingOperator()) this.#resolveAsOperator(effect);
  }

  /** Says that the effect happened if its function returned, and otherwise that it did not. */
  #resolveAsOperator(effect: MemoryEffect): Answer | undefined {
    const { intent, truth } = effect;
    if (truth && "value" in truth.outcome) return this.settle(intent.key, intent.kind, truth.outcome);
    effect.status = "forgotten";
    return undefined;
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

  /** A retry forgets the failures that escaped the step, and the calls that it is to make again. */
  forget(escapedKeys: string[], askAgain: string[] = []): void {
    const forgotten = new Set([...escapedKeys, ...askAgain]);
    this.journal = this.journal.filter(({ key }) => !forgotten.has(key));
    for (const effect of escapedKeys.flatMap((key) => this.effects.get(key) ?? [])) {
      effect.status = effect.intent.idempotent || effect.truth?.notPerformed ? "forgotten" : "unknown";
      effect.truth = undefined;
      // The retry asks for this very effect again, so no other can be its repeat.
      this.#ambiguous.delete(effect);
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
