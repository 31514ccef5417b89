import type { Canvas } from "./layout";
import type { Unloaded } from "./types";

const NOTE_FROM_PX = 130;

/** Covers a stretch of a lane whose marks are not loaded, so that it does not pass for one in which nothing happened. */
export function UnloadedBand({ stretch, canvas: { xOf, width } }: { stretch: Unloaded; canvas: Canvas }) {
  const [left, right] = [Math.max(xOf(stretch.start), 0), Math.min(xOf(stretch.end), width)];
  if (right - left < 1) return null;
  return (
    <p
      className="absolute inset-y-[5px] truncate rounded-[3px] bg-muted px-1.5 text-[0.6875rem] text-ink-soft leading-[17px]"
      style={{ left, width: right - left }}
    >
      <span className={right - left < NOTE_FROM_PX ? "sr-only" : undefined}>{stretch.note}</span>
    </p>
  );
}
