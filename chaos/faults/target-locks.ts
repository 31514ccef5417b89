/** Makes sure that a process or a database suffers only one fault at a time. */
export class TargetLocks {
  private readonly latest = new Map<object, Promise<void>>();

  isFree(target: object): boolean {
    return !this.latest.has(target);
  }

  /** Runs `action` once the target is free. If it is free now, the action begins before this returns. */
  take(target: object, action: () => Promise<void>): Promise<void> {
    const done = (this.latest.get(target)?.then(action) ?? action()).finally(() => {
      if (this.latest.get(target) === done) this.latest.delete(target);
    });
    this.latest.set(target, done);
    return done;
  }
}
