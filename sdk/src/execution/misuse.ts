/**
 * The promise of an operation that was asked for wrongly. It is rejected in a later macrotask, so that a loop that
 * catches everything cannot freeze the process, and it knows whether the step ever looked at it.
 */
export class Misuse extends Promise<never> {
  error: unknown;
  seen = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  /** `mayReject` is asked when the time comes. */
  static of(error: unknown, mayReject: () => boolean): Misuse {
    const misuse = new Misuse((_, reject) => setImmediate(() => mayReject() && reject(error)));
    misuse.catch(() => {});
    return Object.assign(misuse, { error, seen: false });
  }

  // biome-ignore lint/suspicious/noThenProperty: this is a promise, and `await` calls `then` on a subclass.
  override then<Fulfilled = never, Rejected = never>(
    onFulfilled?: ((value: never) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.seen = true;
    return super.then(onFulfilled, onRejected);
  }
}
