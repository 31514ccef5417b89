import type { JournalEntry, OperationKind } from "../protocol/index.ts";
import { after, type Cancel } from "../support/time.ts";
import { isBinding, type Journal } from "./journal.ts";

/** How long an entry that is not asked for may hold up others: a call or wait, and a binding one. */
const PATIENCE_MS = 1000;
const BINDING_PATIENCE_MS = 3000;

export type Known = "recorded" | "unknown" | "new";

interface Listener {
  deliver(entry: JournalEntry): void;
  mismatch(message: string): void;
}

/**
 * Decides the order in which a step's operations settle: the journal's first, in its order, then live ones as they
 * are stored. One settles each macrotask, so the step has done all it will with one result before it sees the next,
 * and takes the same path through its races each time.
 *
 * An entry that the step does not ask for is passed over after a while, because it may be asked for only once a later
 * one has settled: a retry forgets the failed call of `try { call } finally { effect }`, but not the effect. A binding
 * entry is still *owed*, and nothing that changes the world starts until nothing is owed.
 */
export class Replay {
  readonly #journal: JournalEntry[];
  readonly #listener: Listener;
  readonly #positions = new Map<string, number>();
  readonly #owed = new Map<string, OperationKind>();
  /** The first journal entry that has been neither delivered nor passed over. */
  #head = 0;
  /** Asked for, at or after the head. */
  readonly #asked = new Set<string>();
  /** Asked for after they were passed over. */
  readonly #late: JournalEntry[] = [];
  readonly #live: JournalEntry[] = [];
  #awaitingOwed: (() => void)[] = [];
  #frozen = false;
  #scheduled = false;
  #cancelPatience: Cancel | undefined;

  constructor({ journal, unknownEffects }: Journal, listener: Listener) {
    this.#journal = journal;
    this.#listener = listener;
    for (const [position, entry] of journal.entries()) this.#positions.set(entry.key, position);
    for (const { key, kind } of [...journal.filter(isBinding), ...unknownEffects]) this.#owed.set(key, kind);
  }

  get owesAny(): boolean {
    return this.#owed.size > 0;
  }

  /** The step has asked for this key, for the first time in this entry. */
  ask(key: string, kind: OperationKind): Known {
    const position = this.#positions.get(key) ?? -1;
    const entry = this.#journal[position];
    const recordedKind = entry?.kind ?? this.#owed.get(key);
    if (recordedKind === undefined) return "new";
    if (recordedKind !== kind) {
      this.#listener.mismatch(`The journal has "${key}" as ctx.${recordedKind}, but the step now uses ctx.${kind}.`);
      return "recorded";
    }
    this.#owed.delete(key);
    if (entry && position < this.#head) this.#late.push(entry);
    else if (entry) this.#asked.add(key);
    this.#progressed();
    if (this.#owed.size === 0) for (const start of this.#awaitingOwed.splice(0)) start();
    return entry ? "recorded" : "unknown";
  }

  /** The server has stored the end of a live operation. */
  push(entry: JournalEntry): void {
    this.#live.push(entry);
    this.#schedule();
  }

  /** Calls `start` once nothing is owed: at once, as a rule. */
  whenNothingOwed(start: () => void): void {
    if (this.#owed.size === 0) start();
    else if (!this.#frozen) {
      this.#awaitingOwed.push(start);
      this.#schedule();
    }
  }

  /** Reports a mismatch if anything is still owed. */
  demandOwed(): void {
    const [first] = this.#owed;
    if (!first) return;
    const [key, kind] = first;
    const more = this.#owed.size > 1 ? ` (and ${this.#owed.size - 1} more)` : "";
    const advice = "A key must be the same each time a step is entered.";
    this.#listener.mismatch(`The step no longer asks for ctx.${kind} "${key}"${more} in its journal. ${advice}`);
  }

  /** Nothing settles from now on. */
  freeze(): void {
    this.#frozen = true;
    this.#awaitingOwed = [];
    this.#cancelPatience?.();
  }

  /** Stored, and asked for, but never seen by the step. */
  undelivered(): JournalEntry[] {
    return [...this.#late, ...this.#journal.filter(({ key }) => this.#asked.has(key)), ...this.#live];
  }

  #progressed(): void {
    this.#cancelPatience?.();
    this.#cancelPatience = undefined;
    this.#schedule();
  }

  #schedule(): void {
    if (this.#scheduled || this.#frozen) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (!this.#frozen) this.#turn();
    });
  }

  #turn(): void {
    const entry = this.#takeNext();
    if (entry) this.#listener.deliver(entry);
    if (entry && (this.#hasReady() || this.#awaitingOwed.length > 0)) this.#schedule();
    else if (!entry) this.#waitForStep();
  }

  #takeNext(): JournalEntry | undefined {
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

  /** Nothing can be delivered. If something is held up by that, the step has a while to ask for what is missing. */
  #waitForStep(): void {
    if (this.#cancelPatience || (!this.#hasReady() && this.#awaitingOwed.length === 0)) return;
    const onlyLoose = this.#hasReady() && !this.#unasked().some(({ key }) => this.#owed.has(key));
    this.#cancelPatience = after(onlyLoose ? PATIENCE_MS : BINDING_PATIENCE_MS, () => {
      if (this.#hasReady()) this.#head += this.#unasked().length;
      else this.demandOwed();
      this.#progressed();
    });
  }

  /** From the head up to the first entry that has been asked for. */
  #unasked(): JournalEntry[] {
    const rest = this.#journal.slice(this.#head);
    const firstAsked = rest.findIndex(({ key }) => this.#asked.has(key));
    return firstAsked === -1 ? rest : rest.slice(0, firstAsked);
  }
}
