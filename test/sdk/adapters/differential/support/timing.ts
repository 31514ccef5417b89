import { setImmediate } from "node:timers/promises";

/** Enough turns of the event loop for parallel branches to get from one wait for the outside world to their next. */
const QUIET_TURNS = 12;

/**
 * Decides the order in which the outside world answers parallel branches: as they asked, or the reverse. It counts
 * turns of the event loop and not milliseconds, so a busy machine does not change the order.
 */
export class Timing {
  reversed = false;
  /** Whether two branches have ever waited at once. Until then, reversing changes nothing. */
  hasRaced = false;
  readonly #waiting: (() => void)[] = [];
  #quietTurns = 0;

  turn(): Promise<void> {
    this.#quietTurns = 0;
    return new Promise((resolve) => {
      if (this.#waiting.push(resolve) === 1) void this.#answerAll();
      else this.hasRaced = true;
    });
  }

  async #answerAll() {
    while (this.#waiting.length > 0) {
      for (this.#quietTurns = 0; this.#quietTurns < QUIET_TURNS; this.#quietTurns++) await setImmediate();
      (this.reversed ? this.#waiting.pop() : this.#waiting.shift())();
    }
  }
}
