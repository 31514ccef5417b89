import { Temporal } from "temporal-polyfill";
import { DAY_MS } from "@/lib/domain/shared/time";

const MOST_DAYS_REMEMBERED = 1000;

const clocks = new Map<string, WallClock>();

/**
 * Converts between instants and one zone's wall times. A wall time is what the zone's clocks show, written in
 * milliseconds as if it were UTC, so that arithmetic on it is not affected by daylight saving.
 */
export class WallClock {
  private readonly zone: string;
  private readonly steadyOffsets = new Map<number, number | null>();

  /** Throws if the zone is unknown. Clocks are kept, because resolving a zone's name costs more than a conversion. */
  static of(timeZone: string): WallClock {
    // A zone's name may be given in any letter case, and each spelling must not add a clock.
    const key = timeZone.toLowerCase();
    const clock = clocks.get(key) ?? new WallClock(timeZone);
    clocks.set(key, clock);
    return clock;
  }

  private constructor(timeZone: string) {
    // A schedule may use any name that Intl knows. Temporal refuses some of them, such as "PST", unless they are resolved.
    this.zone = new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  }

  private offsetAt(instant: number): number {
    return Temporal.Instant.fromEpochMilliseconds(instant).toZonedDateTimeISO(this.zone).offsetNanoseconds / 1e6;
  }

  /**
   * The zone's offset around a time, or null if the clocks change within a day or two of it. It is remembered for each
   * day, because a calendar converts thousands of times and Temporal is slow.
   */
  private steadyOffsetNear(time: number): number | null {
    const day = Math.floor(time / DAY_MS);
    let offset = this.steadyOffsets.get(day);
    if (offset === undefined) {
      const before = this.offsetAt((day - 1) * DAY_MS);
      offset = before === this.offsetAt((day + 2) * DAY_MS) ? before : null;
      if (this.steadyOffsets.size >= MOST_DAYS_REMEMBERED) this.steadyOffsets.clear();
      this.steadyOffsets.set(day, offset);
    }
    return offset;
  }

  toWall(instant: number): number {
    return instant + (this.steadyOffsetNear(instant) ?? this.offsetAt(instant));
  }

  /**
   * A time that occurs twice, as the clocks go back, is taken to be the first. A time that is skipped, as they go
   * forward, moves later by the length of the jump: 02:30 becomes 03:30.
   */
  toInstant(wall: number): number {
    const offset = this.steadyOffsetNear(wall);
    if (offset !== null) return wall - offset;
    const shown = Temporal.Instant.fromEpochMilliseconds(wall).toZonedDateTimeISO("UTC").toPlainDateTime();
    return shown.toZonedDateTime(this.zone, { disambiguation: "compatible" }).epochMilliseconds;
  }
}
