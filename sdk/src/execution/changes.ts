/** Lets an entry's main line wait for conditions that its parts bring about. */
export class Changes {
  readonly #onChange: () => void;
  readonly #waiters = new Set<() => void>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Call after any change that a condition may depend on. */
  notify(): void {
    this.#onChange();
    for (const look of this.#waiters) look();
  }

  until(condition: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      const look = () => {
        if (!condition()) return;
        this.#waiters.delete(look);
        resolve();
      };
      this.#waiters.add(look);
      look();
    });
  }

  /** What `work` gives, or `undefined` if there is reason to give up on it first. */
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
