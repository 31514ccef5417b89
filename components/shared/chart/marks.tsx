"use client";

/** What can be drawn inside a `Chart`. Every position is a value on one of its axes. */
import { clsx } from "clsx";
import type { Tone } from "@/components/shared/ui/tone";
import { percent } from "./axes";
import { barFill, markColour, type Shape } from "./look";
import { usePlot } from "./plot";

export interface Bar {
  from: number;
  to: number;
  value: number;
  tone?: Tone;
}

/** Upright bars, for a histogram or a figure by day. Even the smallest can be seen. */
export function Bars({ bars }: { bars: Bar[] }) {
  const { x, y } = usePlot();
  return bars.map(({ from, to, value, tone = "neutral" }) => (
    <div
      key={from}
      className={clsx("absolute bottom-0 min-h-0.75 min-w-0.5 rounded-t-xs", markColour[tone], barFill[tone])}
      style={{
        left: percent(x.shareOf(from)),
        width: `calc(${percent(x.shareOf(to) - x.shareOf(from))} - 1px)`,
        height: percent(y.shareOf(value)),
      }}
    />
  ));
}

interface StepsProps {
  /** In order of `x`. Each value lasts until the next point, and the curve ends at the last. */
  points: { x: number; y: number }[];
  tone?: Tone;
  shape?: Shape;
}

/** A curve for a count that changes at instants. */
export function Steps({ points, tone = "neutral", shape = "area" }: StepsProps) {
  const { x, y } = usePlot();
  const corners = points.flatMap((point, index) =>
    [points[index - 1]?.y ?? point.y, point.y].map((value) => [x.shareOf(point.x), 1 - y.shareOf(value)] as const),
  );
  if (corners.length === 0) return null;
  const floor = [corners.at(-1), corners[0]].map((corner) => [corner?.[0] ?? 0, 1]);
  const outline = [...corners, ...floor].map((corner) => corner.map(percent).join(" "));
  return (
    <div className={clsx("absolute inset-0", markColour[tone])}>
      {/* A pattern inside the SVG would be stretched with it, so the fill is a box that is cut to shape. */}
      {(shape === "area" || shape === "bar") && (
        <div
          className={clsx("size-full", shape === "area" ? "bg-current/15" : ["border-0! opacity-60", barFill[tone]])}
          style={{ clipPath: `polygon(${outline.join(",")})` }}
        />
      )}
      <svg
        aria-hidden
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        className="absolute inset-0 size-full overflow-visible"
      >
        <polyline
          points={corners.map((corner) => corner.map((share) => share.toFixed(4)).join(",")).join(" ")}
          vectorEffect="non-scaling-stroke"
          strokeDasharray={shape === "dashed" ? "4 3" : undefined}
          className="fill-none stroke-2 stroke-current"
        />
      </svg>
    </div>
  );
}

type LimitLineProps = ({ x: number } | { y: number }) & { label?: string; tone?: Tone };

/** A dashed line across the plot, for a limit or a deadline. */
export function LimitLine({ label, tone, ...at }: LimitLineProps) {
  const { x, y } = usePlot();
  const isUpright = "x" in at;
  const share = isUpright ? x.shareOf(at.x) : y.shareOf(at.y);
  const labelPlace = isUpright ? ["top-0.5", share > 0.5 ? "right-1" : "left-1"] : "bottom-0.5 left-1";
  return (
    <div
      className={clsx(
        "absolute border-current border-dashed",
        isUpright ? "inset-y-0 border-l" : "inset-x-0 border-t",
        tone ? markColour[tone] : "text-ink",
      )}
      style={{ [isUpright ? "left" : "bottom"]: percent(share) }}
    >
      {label && (
        <span className={clsx("absolute whitespace-nowrap rounded-xs bg-surface px-0.5 text-ink-soft", labelPlace)}>
          {label}
        </span>
      )}
    </div>
  );
}
