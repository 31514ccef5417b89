import { createHash } from "node:crypto";
import { decode, type Encoded, type Item, type OperationKind, type SettledOperation } from "../protocol/index.ts";
import { checkKey } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { now } from "../support/time.ts";
import type { Context } from "../tracing/context-type.ts";
import type { ExecutionEnv } from "./env.ts";
import { decodeFailure } from "./failure.ts";
import { type Journal, messageIdOf } from "./journal.ts";
import { JournalLog } from "./journal-log.ts";
import type { Received } from "./link.ts";
import { describeMismatch } from "./mismatch.ts";
import { Misuse } from "./misuse.ts";
import { Previews } from "./previews.ts";
import { Replay } from "./replay.ts";
import { currentScope, type StepSlot } from "./scope.ts";

/** An operation that has no result in the journal, and so has to be carried out. */
export interface Operation {
  key: string;
  step: StepSlot;
  /** Set if it is an effect that began in an earlier execution. */
  unknown: { idempotencyKey: string } | undefined;
  /** The trace's context where the step asked for it. An effect may be started later, from other code. */
  askedIn: Context | undefined;
  /** Sends an item. If the answer is `settled`, its outcome is queued for delivery to the step. */
  send(item: Item): Promise<Received>;
  /**
   * Sends an effect's end, and queues its outcome for the step at once. Whatever the step does next is sent behind it,
   * so the two can share a commit. Gives false, and sends nothing, if the step must wait for the answer instead.
   */
  sendAhead(end: Extract<Item, { type: "effect_ended" }>): boolean;
  /**
   * Calls `start` once the step has asked again for every journalled operation that must be replayed, and every
   * preview that it has seen is journalled. If the step never asks, `start` is never called, and `show` may be.
   */
  afterReplay(start: () => void, show?: () => void): void;
}

/**
 * Checks an operation's arguments. Returns the function that carries it out, which is called unless the journal has its
 * result.
 */
export type Prepare = () => (operation: Operation) => void;

/** Creates the promise for each operation that one step asks for, and settles it. */
export class Operations {
  /** When the step last asked for something, or was given something. */
  activeAt = now();
  /** The keys of the errors that were thrown into the step, by error. */
  readonly failures = new Map<unknown, string[]>();
  /** The keys of what the step had done before this execution: its journal in order, then its unknown effects. */
  readonly journalledKeys: readonly string[];
  /** The ids of the messages that the step received and gave back. */
  readonly leftUnread: string[] = [];
  readonly log: JournalLog;
  readonly previews: Previews;
  readonly slot: StepSlot = { current: undefined };
  onAskedAfterClose: ((kind: OperationKind, key: string) => Promise<never>) | undefined;
  /** Called in place of carrying out an operation for which a function agent's journal has no room. */
  onJournalFull: (() => void) | undefined;
  readonly #env: ExecutionEnv;
  readonly #replay: Replay;
  readonly #unknownEffects: Map<string, Operation["unknown"]>;
  readonly #detailsHashes: Map<string, string | undefined>;
  readonly #keys = new Set<string>();
  readonly #promised = new Map<string, { resolve(value: unknown): void; reject(error: unknown): void }>();
  readonly #misuses = new Set<Misuse>();
  #unsettledMisuses = 0;
  /** Items whose answers may yet settle an operation. */
  #unanswered = 0;
  #cause: string | undefined;
  #frozen = false;
  #closed = false;

  constructor(env: ExecutionEnv, journal: Journal) {
    this.#env = env;
    this.#unknownEffects = new Map(journal.unknownEffects.map((effect) => [effect.key, effect]));
    const earlier = [...journal.journal, ...journal.unknownEffects];
    this.journalledKeys = earlier.map(({ key }) => key);
    this.#detailsHashes = new Map(earlier.map(({ key, detailsSha256 }) => [key, detailsSha256]));
    this.log = new JournalLog(journal);
    this.previews = new Previews(journal, {
      undelayed: () => this.#replay.wake(),
      reactingTo: (key) => this.reactingTo(key),
    });
    this.#replay = new Replay(journal, this.previews, {
      deliver: (recorded) => this.#deliver(recorded),
      mismatch: (message) => env.stop.block("journal_mismatch", message),
      unreplayed: (skipped, othersSkipped, instead) => {
        instead?.show?.();
        const message = describeMismatch(env.agent, skipped, othersSkipped, instead);
        env.stop.block("journal_mismatch", message, instead && { journalled: skipped.key, asked: instead.key });
      },
    });
  }

  /** How many promises of valid operations have not settled. */
  get pending(): number {
    return this.#promised.size;
  }

  get unsettled(): number {
    return this.#promised.size + this.#unsettledMisuses;
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** The key of the operation whose outcome, or a piece of whose reply, the step was last given. */
  get cause(): string | undefined {
    return this.#cause;
  }

  /**
   * Call it just before handing the step a piece of a call's reply, both while the call is open and when it is replayed.
   * What the step emits next then stands or falls with that call.
   */
  reactingTo(key: string): void {
    this.#cause = key;
  }

  begin<Result>(kind: OperationKind, key: string, prepare: Prepare): Promise<Result> {
    const outer = currentScope()?.operation;
    if (outer !== undefined) {
      const message = `nested_operation: ctx.${kind}("${String(key)}") was called inside the operation "${outer}"`;
      // This rejects even after a pause's signal, because the outer operation may be an effect, and the pause waits for
      // that to end.
      return Misuse.of(new PausepointError("nested_operation", message), () => true);
    }
    if (this.#closed) return this.onAskedAfterClose?.(kind, String(key)) ?? new Promise(() => {});
    this.activeAt = now();
    const promise = this.#open(kind, key, prepare);
    this.#env.changes.notify();
    return promise as Promise<Result>;
  }

  /** The promise for an operation whose arguments were found to be bad before it had a key. */
  refuse(error: unknown): Promise<never> {
    if (this.#closed) return new Promise(() => {});
    const misuse = this.#refuse(error);
    this.#env.changes.notify();
    return misuse;
  }

  /**
   * Warns if the journal has this effect with other details. The step then gets the result of something that it did not
   * ask for.
   */
  compareDetails(key: string, label: string | undefined, details: Encoded | undefined): void {
    const journalled = this.#detailsHashes.get(key);
    if (journalled === undefined || details === undefined) return;
    if (createHash("sha256").update(details).digest("hex") === journalled) return;
    this.#env.warn("details_changed", `the effect "${label ?? key}"`);
  }

  /** No operation's promise settles from now on, though the step may still ask for more operations. */
  freeze(): void {
    this.#frozen = true;
    this.#replay.freeze();
    this.previews.freeze();
  }

  /**
   * The step is over. Dropping the promises lets its suspended code, and its state, be collected. A function agent's
   * are kept for `rejectPending`.
   */
  close(): void {
    this.freeze();
    this.#closed = true;
    if (!this.#env.agent.isFunction) this.#promised.clear();
  }

  rejectPending(error: unknown): void {
    for (const { reject } of this.#promised.values()) reject(error);
    this.#promised.clear();
  }

  /** An invalid operation that the step never awaited. Its error would otherwise go unnoticed. */
  unseenMisuse(): Misuse | undefined {
    return [...this.#misuses].find(({ seen }) => !seen);
  }

  /** Blocks the run if the step has ended without asking for a journalled operation that must be replayed. */
  checkJournalWasReplayed(): void {
    this.#replay.reportUnreplayed();
  }

  unreadMessageIds(): string[] {
    return [...this.leftUnread, ...this.#replay.undelivered().flatMap((recorded) => messageIdOf(recorded) ?? [])];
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
    const known = this.#replay.ask(key, kind);
    if (known === "new" && this.onJournalFull && this.log.isFull) this.onJournalFull();
    else if (known !== "recorded") carryOut(this.#operation(kind, key));
    return promise;
  }

  #operation(kind: OperationKind, key: string): Operation {
    return {
      key,
      step: this.slot,
      unknown: this.#unknownEffects.get(key),
      askedIn: this.#env.trace?.here(),
      afterReplay: (start, show) =>
        this.#replay.whenRequiredAreReplayed({ key, kind, start: () => this.previews.afterJournalled(start), show }),
      send: async (item) => {
        const mayPrecedeReplay = item.type === "call_started" || item.type === "call_ended" || item.type === "wait";
        const maySettle = item.type === "call_started" ? 0 : 1;
        if (item.type === "effect_intent") this.log.effectBegan(key);
        this.#unanswered += maySettle;
        const answer = await this.#env.send(
          mayPrecedeReplay && this.#replay.hasRequiredLeft ? { ...item, replaying: true } : item,
        );
        this.#unanswered -= maySettle;
        if (answer.type === "settled") this.#settled({ key, kind, outcome: answer.outcome }, item);
        return answer;
      },
      sendAhead: (end) => {
        // The step must see outcomes in the journal's order, so this one may not overtake an earlier item's.
        if (this.#unanswered > 0 || !this.#env.canSendAhead()) return false;
        void this.#env.send(end);
        this.#settled({ key, kind, outcome: end.outcome }, end);
        return true;
      },
    };
  }

  #settled(recorded: SettledOperation, by: Item): void {
    this.log.add(recorded, by.type === "effect_ended" && by.notPerformed === true);
    this.#replay.push(recorded);
    this.previews.journalled(recorded.key);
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

  #deliver({ key, outcome }: SettledOperation): void {
    let result: unknown;
    try {
      result = "value" in outcome ? decode(outcome.value) : decodeFailure(outcome.error);
    } catch {
      this.#env.stop.block("checkpoint_invalid", `The journal's record of "${key}" cannot be decoded.`);
      return;
    }
    const promised = this.#promised.get(key);
    this.#promised.delete(key);
    this.log.delivered(key);
    this.previews.settled(key);
    this.reactingTo(key);
    this.activeAt = now();
    if ("error" in outcome) this.failures.set(result, [...(this.failures.get(result) ?? []), key]);
    if ("error" in outcome) promised?.reject(result);
    else promised?.resolve(result);
  }
}
