import { now, within } from "../support/time.ts";
import type { ExecutionEnv } from "./env.ts";
import { outsideRuns } from "./scope.ts";

export const TIME_LIMIT_MS = 1000;

/** One step's `onStop` functions. */
export class CleanUp {
  readonly #report: ExecutionEnv["report"];
  readonly #functions: (() => unknown)[] = [];
  #running = false;

  constructor(report: ExecutionEnv["report"]) {
    this.#report = report;
  }

  get pending(): boolean {
    return this.#running || this.#functions.length > 0;
  }

  add(fn: () => unknown): void {
    this.#functions.push(fn);
  }

  discard(): void {
    this.#functions.length = 0;
  }

  /**
   * Calls the functions in reverse order. Once the time limit has passed, the rest are still called but not waited for.
   */
  async run(): Promise<void> {
    this.#running = true;
    const deadline = now() + TIME_LIMIT_MS;
    for (const fn of this.#functions.splice(0).reverse()) {
      const work = outsideRuns(async () => await fn()).catch((error) =>
        this.#report("An onStop function threw", error),
      );
      if (now() < deadline) await within(deadline - now(), work);
    }
    this.#running = false;
  }
}
