import { decode, type Item, type JournalEntry, type OperationKind } from "../protocol/index.ts";
import { checkKey } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { now } from "../support/time.ts";
import { decodeFailure } from "./failure.ts";
import { type Journal, messageIdOf } from "./journal.ts";
import type { Received } from "./link.ts";
import { Misuse } from "./misuse.ts";
import type { Ownership } from "./ownership.ts";
import { Replay } from "./replay.ts";
import { currentScope } from "./scope.ts";

/** An operation that the journal has no end for, as the code that carries it out sees it. */
export interface Operation {
  key: string;
  /** Set if it is an effect that began in an earlier entry. */
  unknown: { idempotencyKey: string } | undefined;
  /** A `settled` answer takes its place in the order of settlement. */
  send(item: Item): Promise<Received>;
  /** Calls `start` once the replay has asked for everything binding in the journal, which may be never. */
  afterReplay(start: () => void): void;
}

/** Checks an operation's arguments, and gives what carries it out if the journal does not have it. */
export type Prepare = () => (operation: Operation) => void;

/** The promises that one step holds: it gives them out, and settles them. */
export class Operations {
  /** When the step last asked for something, or was given something. */
  activeAt = now();
  /** The keys of the errors that were thrown into the step, by error. */
  readonly failures = new Map<unknown, string[]>();
  /** What the step had done when it was entered: its journal in order, then its unknown effects. */
  readonly journalledKeys: readonly string[];
  readonly #ownership: Ownership;
  readonly #replay: Replay;
  readonly #unknownEffects: Journal["unknownEffects"];
  readonly #keys = new Set<string>();
  readonly #promised = new Map<string, { resolve(value: unknown): void; reject(error: unknown): void }>();
  readonly #misuses = new Set<Misuse>();
  #unsettledMisuses = 0;
  #frozen = false;
  #closed = false;

  constructor(ownership: Ownership, journal: Journal) {
    this.#ownership = ownership;
    this.#unknownEffects = journal.unknownEffects;
    this.journalledKeys = [...journal.journal, ...journal.unknownEffects].map(({ key }) => key);
    this.#replay = new Replay(journal, {
      deliver: (entry) => this.#deliver(entry),
      mismatch: (message) => ownership.stop.block("journal_mismatch", message),
    });
  }

  get unsettled(): number {
    return this.#promised.size + this.#unsettledMisuses;
  }

  get closed(): boolean {
    return this.#closed;
  }

  begin<Result>(kind: OperationKind, key: string, prepare: Prepare): Promise<Result> {
    const outer = currentScope()?.operation;
    if (outer !== undefined) {
      const message = `nested_operation: ctx.${kind}("${String(key)}") was called inside the operation "${outer}"`;
      // Rejected even after a signal: the outer operation may be an effect, which has to end.
      return Misuse.of(new PausepointError("nested_operation", message), () => true);
    }
    if (this.#closed) return new Promise(() => {});
    this.activeAt = now();
    const promise = this.#open(kind, key, prepare);
    this.#ownership.changes.notify();
    return promise as Promise<Result>;
  }

  /** Nothing settles from now on, though the step may still ask. */
  freeze(): void {
    this.#frozen = true;
    this.#replay.freeze();
  }

  /** The step is over. Dropping the promises lets its suspended code, and its state, be collected. */
  close(): void {
    this.freeze();
    this.#closed = true;
    this.#promised.clear();
  }

  /** A wrong operation that the step never awaited, and so would never hear of. */
  unseenMisuse(): Misuse | undefined {
    return [...this.#misuses].find(({ seen }) => !seen);
  }

  /** Blocks the run if the step has ended without asking for something binding in its journal. */
  demandWholeJournal(): void {
    this.#replay.demandOwed();
  }

  unreadMessageIds(): string[] {
    return this.#replay.undelivered().flatMap((entry) => messageIdOf(entry) ?? []);
  }

  #open(kind: OperationKind, key: string, prepare: Prepare): Promise<unknown> {
    let carryOut: (operation: Operation) => void;
    try {
      checkKey(`The key of ctx.${kind}`, key);
      if (this.#keys.has(key)) {
        throw new PausepointError("duplicate_key", `duplicate_key: "${key}" is used twice in one step`);
      }
      carryOut = prepare();
    } catch (error) {
      return this.#refuse(error);
    }
    this.#keys.add(key);
    const promise = new Promise((resolve, reject) => this.#promised.set(key, { resolve, reject }));
    // The step need not await it, and its failure must not end the process.
    promise.catch(() => {});
    if (this.#replay.ask(key, kind) !== "recorded") carryOut(this.#operation(kind, key));
    return promise;
  }

  #operation(kind: OperationKind, key: string): Operation {
    return {
      key,
      unknown: this.#unknownEffects.find((effect) => effect.key === key),
      afterReplay: (start) => this.#replay.whenNothingOwed(start),
      send: async (item) => {
        const mayPrecedeReplay = item.type === "call_started" || item.type === "call_ended" || item.type === "wait";
        const answer = await this.#ownership.send(
          mayPrecedeReplay && this.#replay.owesAny ? { ...item, replaying: true } : item,
        );
        if (answer.type === "settled") this.#replay.push({ key, kind, outcome: answer.outcome });
        return answer;
      },
    };
  }

  #refuse(error: unknown): Misuse {
    const misuse = Misuse.of(error, () => {
      if (this.#frozen) return false;
      this.#unsettledMisuses--;
      if (misuse.seen) this.#misuses.delete(misuse);
      return true;
    });
    this.#unsettledMisuses++;
    this.#misuses.add(misuse);
    return misuse;
  }

  #deliver({ key, outcome }: JournalEntry): void {
    let result: unknown;
    try {
      result = "value" in outcome ? decode(outcome.value) : decodeFailure(outcome.error);
    } catch {
      this.#ownership.stop.block("checkpoint_invalid", `The journal's record of "${key}" cannot be decoded.`);
      return;
    }
    const promised = this.#promised.get(key);
    this.#promised.delete(key);
    this.activeAt = now();
    if ("error" in outcome) this.failures.set(result, [...(this.failures.get(result) ?? []), key]);
    if ("error" in outcome) promised?.reject(result);
    else promised?.resolve(result);
  }
}
