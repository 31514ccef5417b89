import { after, type Cancel, type Clock, now } from "../support/time.ts";

interface Timer {
  dueAt: number;
  run(): void;
  cancel: Cancel;
}

/** Runs at the real speed, and can be put forward when there is nothing to do but wait. */
export class SkippingClock implements Clock {
  readonly #timers = new Set<Timer>();
  #skippedMs = 0;

  now(): number {
    return now() + this.#skippedMs;
  }

  after(ms: number, run: () => void): Cancel {
    const timer: Timer = { dueAt: this.now() + ms, run, cancel: () => {} };
    this.#timers.add(timer);
    this.#arm(timer);
    return () => this.#remove(timer);
  }

  /** Jumps to the next timer, and fires it. False if there is none. */
  skip(): boolean {
    const [next, ...later] = [...this.#timers].sort((a, b) => a.dueAt - b.dueAt);
    if (!next) return false;
    this.#skippedMs += Math.max(0, next.dueAt - this.now());
    for (const timer of later) this.#arm(timer);
    this.#remove(next);
    next.run();
    return true;
  }

  #arm(timer: Timer): void {
    timer.cancel();
    timer.cancel = after(timer.dueAt - this.now(), () => {
      this.#remove(timer);
      timer.run();
    });
  }

  #remove(timer: Timer): void {
    timer.cancel();
    this.#timers.delete(timer);
  }
}
