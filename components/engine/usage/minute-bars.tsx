"use client";

import { clsx } from "clsx";
import { useMemo } from "react";
import { linearAxis } from "@/components/shared/chart/axes";
import { Readout } from "@/components/shared/chart/chart";
import { markColour } from "@/components/shared/chart/look";
import { useReading } from "@/components/shared/chart/use-reading";
import type { UsageMeasure } from "@/lib/contract/engine/codes";
import { formatAmount, measureNames } from "@/lib/domain/engine/usage/words";

const HEIGHT = 100;
/** Even the smallest amount can be seen. */
const LOWEST_BAR = 6;

interface MinuteBarsProps {
  measure: UsageMeasure;
  /** One for each minute. The last is the present one. */
  amounts: number[];
  /** What the amounts are of, for a screen reader. */
  of: string;
  /** The amount that fills the height, for charts that are to be compared. By default its own highest. */
  top?: number;
  /** A class that sets the height. */
  height?: string;
}

/** A small chart with no axes. Like a full one, it can be read by pointer, by touch and with the arrow keys. */
export function MinuteBars({ measure, amounts, of, top, height = "h-8" }: MinuteBarsProps) {
  const x = useMemo(() => linearAxis("", 0, amounts.length, []), [amounts.length]);
  const readings = amounts.map((amount, index) => {
    const ago = amounts.length - 1 - index;
    return {
      x: index + 0.5,
      text: `${ago === 0 ? "This minute" : `${ago} min ago`}: ${formatAmount(measure, amount)}`,
    };
  });
  const { reading, plotProps, sliderProps } = useReading(readings, x, "nearest");
  const highest = top ?? Math.max(...amounts);
  const bars = amounts.map((amount, index) =>
    amount > 0
      ? `M${index + 0.1} ${HEIGHT}v-${Math.max(Math.round((amount / highest) * HEIGHT), LOWEST_BAR)}h0.8V${HEIGHT}z`
      : "",
  );
  return (
    <div
      {...plotProps}
      className={clsx(
        "relative touch-pan-y select-none border-line-strong border-b text-xs outline-held-solid outline-offset-2 has-focus-visible:outline-2",
        height,
      )}
    >
      <div aria-hidden className="pointer-events-none absolute inset-0">
        <svg
          aria-hidden
          viewBox={`0 0 ${amounts.length} ${HEIGHT}`}
          preserveAspectRatio="none"
          className={clsx("size-full", markColour[measure === "errors" ? "bad" : "neutral"])}
        >
          <path d={bars.join("")} fill="currentColor" />
        </svg>
        {reading && <Readout reading={reading} x={x} y={x} />}
      </div>
      <input {...sliderProps} aria-label={`${measureNames[measure]} of ${of}, by minute`} className="sr-only" />
    </div>
  );
}
