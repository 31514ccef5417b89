/**
 * The promise returned for an operation with bad arguments or a duplicate key. It rejects in a later macrotask, so that
 * a loop that catches every error cannot freeze the process. `seen` records whether the step ever awaited it.
 */
export class Misuse extends Promise<never> {
  error: unknown;
  seen = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  /** `mayReject` is called just before the rejection. If it returns false, the promise never settles. */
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
