import { AsyncResource } from "node:async_hooks";
import type { OperationKind, SettledOperation } from "../protocol/index.ts";
import { after, type Cancel } from "../support/time.ts";
import { type Journal, mustBeReplayed } from "./journal.ts";
import type { Previews } from "./previews.ts";

/**
 * How long later results wait for the step to ask for an earlier journalled operation, before that one is skipped. The
 * wait is longer for a required one.
 */
const SKIP_AFTER_MS = 1000;
const SKIP_REQUIRED_AFTER_MS = 3000;

export type Known = "recorded" | "unknown" | "new";

interface Listener {
  deliver(recorded: SettledOperation): void;
  mismatch(message: string): void;
  /** The step did not ask for `skipped`, and `instead` is the first new operation that waited for it, if one did. */
  unreplayed(skipped: Named, othersSkipped: number, instead: Waiting | undefined): void;
}

export interface Named {
  key: string;
  kind: OperationKind;
}

/** A new operation that may not start until the required ones have been replayed. */
export interface Waiting extends Named {
  start(): void;
  /** Shows the operator what it would have done. */
  show?(): void;
}

/**
 * Decides the order in which a step's operations settle: first those in the journal, in the journal's order, then new
 * ones as the server stores them. Only one settles in each macrotask. The step has therefore finished reacting to one
 * result before it sees the next, and its races have the same winners each time it runs.
 *
 * A journalled operation that the step does not ask for is skipped after a while, because the step may ask for it only
 * once a later one has settled. For example, after `try { call } finally { effect }` fails, a retry forgets the failed
 * call but not the effect.
 *
 * An operation that changed something outside the journal is *required* (see `mustBeReplayed`). It stays required even
 * when it is skipped, and nothing new that changes the world starts until the step has asked for all of them.
 */
export class Replay {
  readonly #journal: SettledOperation[];
  readonly #previews: Previews;
  readonly #listener: Listener;
  readonly #positions = new Map<string, number>();
  /** The required operations that the step has not yet asked for. */
  readonly #required = new Map<string, OperationKind>();
  /** The position of the first journalled operation that has been neither delivered nor skipped. */
  #head = 0;
  /** The keys that the step has asked for, at or after the head. */
  readonly #asked = new Set<string>();
  /** Operations that the step asked for after they had been skipped. */
  readonly #late: SettledOperation[] = [];
  /** Operations that have ended in this execution, and wait their turn to be delivered. */
  readonly #live: SettledOperation[] = [];
  #waitingForRequired: Waiting[] = [];
  #frozen = false;
  #scheduled = false;
  #cancelTimeout: Cancel | undefined;

  constructor({ journal, unknownEffects }: Journal, previews: Previews, listener: Listener) {
    this.#previews = previews;
    this.#journal = journal;
    this.#listener = listener;
    for (const [position, recorded] of journal.entries()) this.#positions.set(recorded.key, position);
    for (const { key, kind } of [...journal.filter(mustBeReplayed), ...unknownEffects]) this.#required.set(key, kind);
  }

  get hasRequiredLeft(): boolean {
    return this.#required.size > 0;
  }

  /** The step has asked for this key, for the first time in this execution. */
  ask(key: string, kind: OperationKind): Known {
    const position = this.#positions.get(key) ?? -1;
    const recorded = this.#journal[position];
    const recordedKind = recorded?.kind ?? this.#required.get(key);
    if (recordedKind === undefined) return "new";
    if (recordedKind !== kind) {
      this.#listener.mismatch(`The journal has "${key}" as ctx.${recordedKind}, but the step now uses ctx.${kind}.`);
      return "recorded";
    }
    this.#required.delete(key);
    if (recorded && position < this.#head) this.#late.push(recorded);
    else if (recorded) this.#asked.add(key);
    this.#progressed();
    if (this.#required.size === 0) for (const { start } of this.#waitingForRequired.splice(0)) start();
    return recorded ? "recorded" : "unknown";
  }

  /** The server has stored the end of a live operation. */
  push(recorded: SettledOperation): void {
    this.#live.push(recorded);
    this.#schedule();
  }

  /** Starts it once the step has asked for every required operation. Usually it already has. */
  whenRequiredAreReplayed(waiting: Waiting): void {
    if (this.#required.size === 0) waiting.start();
    else if (!this.#frozen) {
      // It will be started by another operation's code, but must run in the async context of its own caller.
      this.#waitingForRequired.push({ ...waiting, start: AsyncResource.bind(waiting.start) });
      this.#schedule();
    }
  }

  /** Reports a mismatch if there is a required operation that the step has not asked for. */
  reportUnreplayed(): void {
    const [first] = this.#required;
    if (!first) return;
    const [key, kind] = first;
    this.#listener.unreplayed({ key, kind }, this.#required.size - 1, this.#waitingForRequired[0]);
  }

  /** A journalled call that `Previews` delayed may now be delivered. */
  wake(): void {
    this.#schedule();
  }

  /** Nothing settles from now on. */
  freeze(): void {
    this.#frozen = true;
    this.#waitingForRequired = [];
    this.#cancelTimeout?.();
  }

  /** The operations whose results are stored and were asked for, but have not been delivered to the step. */
  undelivered(): SettledOperation[] {
    return [...this.#late, ...this.#journal.filter(({ key }) => this.#asked.has(key)), ...this.#live];
  }

  #progressed(): void {
    this.#cancelTimeout?.();
    this.#cancelTimeout = undefined;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled || this.#frozen) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (!this.#frozen) this.#deliverNext();
    });
  }

  #deliverNext(): void {
    const showedPreview = this.#previews.showNext();
    if (showedPreview) this.#schedule();
    if (showedPreview || this.#previews.isDelayed(this.#journal[this.#head]?.key)) return;
    const recorded = this.#takeNext();
    if (recorded) this.#listener.deliver(recorded);
    if (recorded && (this.#hasReady() || this.#waitingForRequired.length > 0)) this.#schedule();
    else if (!recorded) this.#waitForStep();
  }

  #takeNext(): SettledOperation | undefined {
    if (this.#late.length > 0) return this.#late.shift();
    const head = this.#journal[this.#head];
    if (!head) return this.#live.shift();
    if (!this.#asked.delete(head.key)) return undefined;
    this.#head++;
    this.#progressed();
    return head;
  }

  #hasReady(): boolean {
    return this.#late.length > 0 || this.#asked.size > 0 || this.#live.length > 0;
  }

  /**
   * Called when nothing can be delivered. If results or effects are waiting behind an operation that the step has not
   * asked for, this starts the timer that skips it or reports a mismatch.
   */
  #waitForStep(): void {
    if (this.#cancelTimeout || (!this.#hasReady() && this.#waitingForRequired.length === 0)) return;
    const onlyOptional = this.#hasReady() && !this.#unasked().some(({ key }) => this.#required.has(key));
    this.#cancelTimeout = after(onlyOptional ? SKIP_AFTER_MS : SKIP_REQUIRED_AFTER_MS, () => {
      if (this.#hasReady()) this.#head += this.#unasked().length;
      else this.reportUnreplayed();
      this.#progressed();
    });
  }

  /** The journalled operations from the head up to the first that the step has asked for. */
  #unasked(): SettledOperation[] {
    let end = this.#head;
    while (end < this.#journal.length && !this.#asked.has(this.#journal[end]?.key ?? "")) end++;
    return this.#journal.slice(this.#head, end);
  }
}
