"use client";

import { bisector, leastIndex } from "d3-array";
import { type ComponentProps, type PointerEvent, useState } from "react";
import type { Axis } from "./axes";

/** One place on a chart whose values can be read. */
export interface Reading {
  x: number;
  /** Where to put a dot, if anywhere. */
  y?: number;
  /** The values in words, complete in themselves: "Mar 4: 1.2 s over 30 pauses". It is shown, and read aloud. */
  text: string;
}

/** Which reading a pointer is on: the nearest, or for a curve of steps the latest at or before it. */
export type Snap = "nearest" | "latest";

const byX = bisector((reading: Reading) => reading.x);

function latestIndex(readings: Reading[], value: number): number {
  return Math.max(byX.right(readings, value) - 1, 0);
}

/**
 * Which of a chart's readings is being read, with the props for the plot and for the slider that choose it. The choice
 * is kept as a place on the axis, so that it stays put when a live chart gains readings.
 */
export function useReading(readings: Reading[], axis: Axis, snap: Snap) {
  const [place, setPlace] = useState<number | null>(null);
  const index = place === null ? readings.length - 1 : latestIndex(readings, place);
  const choose = (chosen: number) => setPlace(readings[chosen]?.x ?? null);
  const clear = () => setPlace(null);

  const follow = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const share = (clientX - left) / width;
    choose(
      snap === "latest"
        ? latestIndex(readings, axis.valueAt(share))
        : (leastIndex(readings, ({ x }) => Math.abs(axis.shareOf(x) - share)) ?? 0),
    );
  };

  const plotProps: ComponentProps<"div"> = {
    onPointerDown: follow,
    onPointerMove: follow,
    // A lifted finger leaves its reading on screen. The slider takes the focus, so that a tap elsewhere clears it.
    onPointerLeave: ({ pointerType }) => pointerType === "mouse" && clear(),
    onPointerCancel: clear,
    onClick: ({ currentTarget }) => currentTarget.querySelector("input")?.focus({ preventScroll: true }),
  };
  const sliderProps: ComponentProps<"input"> = {
    type: "range",
    min: 0,
    max: readings.length - 1,
    value: index,
    "aria-valuetext": readings[index]?.text,
    onChange: ({ target }) => choose(target.valueAsNumber),
    onFocus: () => choose(index),
    onBlur: clear,
    onKeyDown: ({ key }) => key === "Escape" && clear(),
  };
  return { reading: place === null ? undefined : readings[index], plotProps, sliderProps };
}
