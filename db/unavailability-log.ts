import type { Unavailability } from "./errors";

/** When this process last found that the database could not take its work, for each cause. */
export class UnavailabilityLog {
  private readonly lastAt = new Map<Unavailability, number>();

  note(cause: Unavailability): void {
    this.lastAt.set(cause, performance.now());
  }

  /** Whether there has been one since `time`, which is on `performance.now()`. Without a cause, any counts. */
  since(time: number, cause?: Unavailability): boolean {
    return [...this.lastAt].some(([noted, at]) => at >= time && (cause === undefined || noted === cause));
  }
}
