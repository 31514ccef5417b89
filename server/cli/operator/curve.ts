import type { DrainCurve } from "@/lib/contract/engine/drain";
import { drainEndOf, runsAt } from "@/lib/domain/engine/views/drain-curve";
import { formatCount, formatDuration } from "@/lib/domain/shared/format";
import { type Line, toned } from "./terminal";

const MOST_ROWS = 8;
const BAR_WIDTH = 30;

/** The drain as a few rows, each with a moment and a bar for the runs that were still going. */
export function curveLines(curve: DrainCurve): Line[] {
  const endMs = drainEndOf(curve) ?? Number.POSITIVE_INFINITY;
  const all = curve.going.map(({ ms }) => ms).filter((ms) => ms <= endMs);
  const spread = Array.from(
    { length: MOST_ROWS },
    (_, row) => all[Math.round((row * (all.length - 1)) / (MOST_ROWS - 1))],
  );
  const moments = [...new Set([...spread, curve.overdue?.[0]?.ms])]
    .filter((ms) => ms !== undefined)
    .sort((a, b) => a - b);
  const most = Math.max(1, ...curve.going.map(({ runs }) => runs));
  return moments.map((ms) => {
    const [going, overdue, inDoubt] = [runsAt(curve.going, ms), runsAt(curve.overdue, ms), runsAt(curve.inDoubt, ms)];
    const bar = "█".repeat(Math.ceil((going / most) * BAR_WIDTH));
    return [
      toned("faint", `  ${formatDuration(ms).padStart(10)}  `),
      toned(overdue > 0 ? "bad" : "warn", bar && `${bar} `),
      formatCount(going),
      toned("bad", overdue > 0 ? ` (${formatCount(overdue)} overdue)` : ""),
      toned("warn", inDoubt > 0 ? `, ${formatCount(inDoubt)} stopped in doubt` : ""),
    ];
  });
}
