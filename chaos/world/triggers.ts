/** Lets a fault wait for the right moment, such as a certain request passing through the proxy. */
export class Triggers<Item> {
  private readonly set = new Set<(item: Item) => boolean>();

  /**
   * Calls `act` for each item that is offered, until it returns a promise instead of `undefined`. Resolves with true
   * when that promise does, or with false if no item was taken in time.
   */
  wait(timeoutMs: number, act: (item: Item) => Promise<void> | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (hasHappened: boolean | Promise<boolean>) => {
        clearTimeout(timer);
        this.set.delete(trigger);
        resolve(hasHappened);
      };
      const trigger = (item: Item): boolean => {
        const outcome = act(item);
        if (outcome) end(outcome.then(() => true));
        return outcome !== undefined;
      };
      const timer = setTimeout(end, timeoutMs, false);
      this.set.add(trigger);
    });
  }

  /** Returns whether a waiting fault took the item. */
  offer(item: Item): boolean {
    return [...this.set].some((trigger) => trigger(item));
  }
}
