/** Lets code wait until a condition on an execution's state is true. Whatever changes that state calls `notify`. */
export class Changes {
  readonly #onChange: () => void;
  readonly #waiters = new Set<() => void>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Call after any change that a condition may depend on. */
  notify(): void {
    this.#onChange();
    for (const check of this.#waiters) check();
  }

  until(condition: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (!condition()) return;
        this.#waiters.delete(check);
        resolve();
      };
      this.#waiters.add(check);
      check();
    });
  }

  /** The result of `work`, or `undefined` if `giveUp` becomes true first. */
  async unless<Value>(giveUp: () => boolean, work: Promise<Value>): Promise<Value | undefined> {
    let ended = false;
    const end = () => {
      ended = true;
      this.notify();
    };
    work.then(end, end);
    await this.until(() => ended || giveUp());
    return giveUp() ? undefined : work;
  }
}
