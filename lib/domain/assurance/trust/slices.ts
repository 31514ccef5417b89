import { type TrustPeriod, trustPeriods } from "@/lib/contract/assurance/codes";
import type { VerdictSlice } from "@/lib/contract/assurance/trust";
import { DAY_MS } from "@/lib/domain/shared/time";
import type { VerdictChange } from "./history";

const MINUTE_MS = 60_000;

const slicings: Record<TrustPeriod, { count: number; sliceMs: number }> = {
  "10m": { count: 60, sliceMs: 10_000 },
  "1h": { count: 60, sliceMs: MINUTE_MS },
  "24h": { count: 48, sliceMs: 30 * MINUTE_MS },
  "7d": { count: 56, sliceMs: 180 * MINUTE_MS },
  "35d": { count: 70, sliceMs: DAY_MS / 2 },
};

/** A period cut into equal slices. The last slice is cut short at `to`. */
export interface Slicing {
  from: number;
  to: number;
  sliceMs: number;
}

/** Slices begin at round times, so that one which is over keeps its figures as time goes on. */
export function slicingOf(period: TrustPeriod, to: number): Slicing {
  const { count, sliceMs } = slicings[period];
  return { from: (Math.ceil(to / sliceMs) - count) * sliceMs, to, sliceMs };
}

/** The shortest period that shows everything since `firstAt`, or else the longest. */
export function periodCovering(firstAt: number, to: number): TrustPeriod {
  return trustPeriods.find((period) => slicingOf(period, to).from <= firstAt) ?? "35d";
}

/** How long each verdict lasted in each slice. `changes` are oldest first, and the last holds until `checkedAt`. */
export function slicesOf(
  changes: Pick<VerdictChange, "at" | "verdict">[],
  checkedAt: number,
  { from, to, sliceMs }: Slicing,
): VerdictSlice[] {
  const slices = Array.from({ length: Math.ceil((to - from) / sliceMs) }, (): VerdictSlice => ({}));
  for (const [index, { at, verdict }] of changes.entries()) {
    if (!verdict) continue;
    const end = Math.min(changes[index + 1]?.at ?? checkedAt, to);
    for (let start = Math.max(at, from); start < end; ) {
      const place = Math.floor((start - from) / sliceMs);
      const until = Math.min(end, from + (place + 1) * sliceMs);
      slices[place] = { ...slices[place], [verdict]: (slices[place]?.[verdict] ?? 0) + until - start };
      start = until;
    }
  }
  return slices;
}
