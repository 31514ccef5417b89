import { encode } from "../protocol/index.ts";
import type { ExecutionEnv } from "./env.ts";
import type { Journal } from "./journal.ts";
import type { Operations } from "./operations.ts";
import { currentScope } from "./scope.ts";

/**
 * Says where each of one step's chunks comes from, and drops those that an earlier execution has stored.
 *
 * A chunk that is emitted inside an operation needs no more than the operation's key, because a replay does not run a
 * journalled operation. Code outside operations does run again. Its chunks are known by their cause, which is the
 * operation that the step is reacting to or else the step's start, and by their count within that cause.
 */
export class Chunks {
  readonly #env: ExecutionEnv;
  readonly #operations: Operations;
  /** How many chunks of each cause were stored before this execution. The step's start has no key. */
  readonly #stored = new Map<string | undefined, number>();
  readonly #emitted = new Map<string | undefined, number>();

  constructor(env: ExecutionEnv, operations: Operations, { journal }: Journal) {
    this.#env = env;
    this.#operations = operations;
    this.#stored.set(undefined, env.chunkSender.takeEmittedAtStart());
    for (const { key, emitted } of journal) if (emitted) this.#stored.set(key, emitted);
  }

  emit(value: unknown): void {
    if (this.#operations.closed) return;
    const { watch, chunkSender } = this.#env;
    const encoded = encode(value, { path: "chunk" });
    const scope = currentScope();
    // A pooled connection keeps the scope in which it was opened, which may be another run's.
    const inside = scope?.watch === watch ? scope.operation : undefined;
    const source = inside === undefined ? this.#nextOfCause() : { key: inside };
    if (source) chunkSender.send(source, encoded);
  }

  /** A chunk is counted even if it is then refused, so that those after it have the same count in every replay. */
  #nextOfCause(): { key: string | undefined; emitted: number } | undefined {
    const key = this.#operations.cause;
    const emitted = (this.#emitted.get(key) ?? 0) + 1;
    this.#emitted.set(key, emitted);
    return emitted > (this.#stored.get(key) ?? 0) ? { key, emitted } : undefined;
  }
}
