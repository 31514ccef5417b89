/** Lets a fault wait for the right moment: for the first of some passing things that it wants. */
export class Traps<Prey> {
  private readonly set = new Set<(prey: Prey) => boolean>();

  /** `strike` gives undefined to let its prey pass. Resolves with false if nothing that it wanted came in time. */
  wait(patienceMs: number, strike: (prey: Prey) => Promise<void> | undefined): Promise<boolean> {
    return new Promise((resolve) => {
      const end = (hasStruck: boolean | Promise<boolean>) => {
        clearTimeout(timer);
        this.set.delete(trap);
        resolve(hasStruck);
      };
      const trap = (prey: Prey): boolean => {
        const struck = strike(prey);
        if (struck) end(struck.then(() => true));
        return struck !== undefined;
      };
      const timer = setTimeout(end, patienceMs, false);
      this.set.add(trap);
    });
  }

  /** Says whether a trap took it. */
  offer(prey: Prey): boolean {
    return [...this.set].some((trap) => trap(prey));
  }
}
