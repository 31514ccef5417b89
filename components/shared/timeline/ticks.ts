import { roundStepMs } from "@/lib/domain/shared/time";
import type { Axis } from "./axis";
import type { Frame } from "./view";

/**
 * At most `most` round times in the frame, none of them inside a fold.
 *
 * d3's time ticks do not fit here. They divide the whole span evenly, so most would fall inside a fold. They also take
 * the nearest step, not the next larger, so their labels could overlap.
 */
export function ticksOf(axis: Axis, { from, to }: Frame, most: number): { stepMs: number; times: number[] } {
  const spacing = (to - from) / Math.max(most, 1);
  const stepMs = roundStepMs(spacing);
  const times: number[] = [];
  let time = Math.ceil(axis.timeAt(from) / stepMs) * stepMs;
  while (axis.offsetOf(time) <= to && times.length < most) {
    const fold = axis.folds.find(({ start, end }) => start < time && time < end);
    if (!fold) times.push(time);
    const earliest = fold ? fold.end : Math.max(time + 1, Math.floor(axis.timeAt(axis.offsetOf(time) + spacing)));
    time = Math.ceil(earliest / stepMs) * stepMs;
  }
  return { stepMs, times };
}
