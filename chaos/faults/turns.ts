/** A process or a database suffers one fault at a time. */
export class Turns {
  private readonly latest = new Map<object, Promise<void>>();

  isFree(target: object): boolean {
    return !this.latest.has(target);
  }

  /** The deed begins before this returns, if the target is free. */
  take(target: object, deed: () => Promise<void>): Promise<void> {
    const done = (this.latest.get(target)?.then(deed) ?? deed()).finally(() => {
      if (this.latest.get(target) === done) this.latest.delete(target);
    });
    this.latest.set(target, done);
    return done;
  }
}
