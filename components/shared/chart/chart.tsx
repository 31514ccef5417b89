"use client";

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { type Axis, percent } from "./axes";
import { PlotContext } from "./plot";
import { type Reading, type Snap, useReading } from "./use-reading";
import { XTicks } from "./x-ticks";

/** The room to the left of a plot. Something outside a chart lines up with its x axis by taking this class too. */
export const plotInset = "ml-11";

interface ChartProps {
  /** The chart's name, for a screen reader. */
  label: string;
  x: Axis;
  y: Axis;
  /** In order of `x`, and no two at the same `x`. */
  readings: Reading[];
  snap?: Snap;
  /** A class that sets the height of the plot. */
  height?: string;
  /** Stands above the plot, opposite the title of the y axis. */
  legend?: ReactNode;
  className?: string;
  /** What is drawn: the components of `marks.tsx`. */
  children: ReactNode;
}

/**
 * A plot with two labelled axes. Its readings can be had by pointer, by touch, and through a hidden slider, which gives
 * them to the arrow keys, Home, End and screen readers.
 *
 * Everything is placed in percentages and nothing is measured, so the server draws exactly what the browser does.
 */
export function Chart(props: ChartProps) {
  const { label, x, y, readings, snap = "nearest", height = "h-32", legend, className, children } = props;
  const { reading, plotProps, sliderProps } = useReading(readings, x, snap);
  return (
    <figure aria-label={label} className={clsx("min-w-0 break-inside-avoid text-ink-faint text-xs", className)}>
      <div className="mb-3 flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1">
        <span>{y.title}</span>
        {legend}
      </div>
      <div className={clsx("@container", plotInset)}>
        <div
          {...plotProps}
          className={clsx(
            "relative touch-pan-y touch-pinch-zoom select-none border-line-strong border-b outline-held-solid outline-offset-2 has-focus-visible:outline-2",
            height,
          )}
        >
          <div aria-hidden className="pointer-events-none absolute inset-0">
            <YTicks axis={y} />
            <PlotContext value={{ x, y }}>{children}</PlotContext>
            {reading && <Readout reading={reading} x={x} y={y} />}
          </div>
          {readings.length > 0 && <input {...sliderProps} aria-label={label} className="sr-only" />}
        </div>
        <XTicks axis={x} />
        <p className="text-center">{x.title}</p>
      </div>
    </figure>
  );
}

function YTicks({ axis }: { axis: Axis }) {
  return axis.ticks.map(({ value, label }) => (
    <div
      key={value}
      className={clsx("absolute inset-x-0", axis.shareOf(value) > 0 && "border-t")}
      style={{ bottom: percent(axis.shareOf(value)) }}
    >
      <span className="absolute right-full mr-1.5 -translate-y-1/2 whitespace-nowrap">{label}</span>
    </div>
  ));
}

/** The words stand above the plot, where neither they nor a finger hide it. */
export function Readout({ reading, x, y }: { reading: Reading; x: Axis; y: Axis }) {
  const left = percent(x.shareOf(reading.x));
  return (
    <div className="print:hidden">
      <div className="absolute inset-y-0 w-px -translate-x-1/2 bg-ink/50" style={{ left }} />
      {reading.y !== undefined && (
        <div
          className="absolute size-2 -translate-x-1/2 translate-y-1/2 rounded-full bg-ink ring-2 ring-surface"
          style={{ left, bottom: percent(y.shareOf(reading.y)) }}
        />
      )}
      <div
        role="tooltip"
        className="absolute bottom-full z-10 mb-1 w-max max-w-full rounded-md bg-ink px-2 py-1 text-surface"
        style={{ left, translate: `-${left}` }}
      >
        {reading.text}
      </div>
    </div>
  );
}
