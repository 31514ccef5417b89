import { Temporal } from "temporal-polyfill";

const clocks = new Map<string, WallClock>();

/**
 * Converts between instants and one zone's wall times. A wall time is what the zone's clocks show, written in
 * milliseconds as if it were UTC, so that arithmetic on it is not affected by daylight saving.
 */
export class WallClock {
  private readonly zone: string;

  /** Throws if the zone is unknown. Clocks are kept, because resolving a zone's name costs more than a conversion. */
  static of(timeZone: string): WallClock {
    const clock = clocks.get(timeZone) ?? new WallClock(timeZone);
    clocks.set(timeZone, clock);
    return clock;
  }

  private constructor(timeZone: string) {
    // A schedule may use any name that Intl knows. Temporal refuses some of them, such as "PST", unless they are resolved.
    this.zone = new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  }

  toWall(instant: number): number {
    return (
      instant + Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(this.zone).offsetNanoseconds / 1e6
    );
  }

  /**
   * A time that occurs twice, as the clocks go back, is taken to be the first. A time that is skipped, as they go
   * forward, moves later by the length of the jump: 02:30 becomes 03:30.
   */
  toInstant(wall: number): number {
    const shown = Temporal.Instant.fromEpochMilliseconds(wall).toZonedDateTimeISO("UTC").toPlainDateTime();
    return shown.toZonedDateTime(this.zone, { disambiguation: "compatible" }).epochMilliseconds;
  }
}
