import { useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Axis } from "./axis";
import type { TimeWindow } from "./types";
import type { Frame } from "./view";

/** A window reaches this share of the view's width past each of its edges, so that a small move needs no new one. */
const MARGIN_SHARE = 0.25;
/** A window is replaced once it is this many times as wide as the view, which bounds one that follows a live run. */
const WIDEST_FACTOR = 2;

function fits(axis: Axis, { from, to }: Frame, window: TimeWindow): boolean {
  const start = window.from === undefined ? 0 : axis.offsetOf(window.from);
  const end = window.to === undefined ? axis.units : axis.offsetOf(window.to);
  return start <= from && end >= to && end - start <= (to - from) * WIDEST_FACTOR;
}

function windowAround(axis: Axis, { from, to }: Frame): TimeWindow {
  const margin = (to - from) * MARGIN_SHARE;
  return {
    from: from - margin > 0 ? Math.floor(axis.timeAt(from - margin)) : undefined,
    to: to + margin < axis.units ? Math.ceil(axis.timeAt(to + margin)) : undefined,
  };
}

/** Tells `onWindow` which stretch of time the view needs marks for: at first, and whenever the last one will not do. */
export function useWindow(axis: Axis, frame: Frame, onWindow: ((window: TimeWindow) => void) | undefined): void {
  const told = useRef<TimeWindow>(undefined);
  const check = useEffectEvent(() => {
    if (!onWindow || (told.current && fits(axis, frame, told.current))) return;
    const window = windowAround(axis, frame);
    if (told.current && window.from === told.current.from && window.to === told.current.to) return;
    told.current = window;
    onWindow(window);
  });
  useLayoutEffect(() => check());
}
