import type { Axis } from "./axis";
import type { Interval } from "./types";

/**
 * The part of the axis that is on screen, or null for all of it. Its right edge is stored as a time and not as an
 * offset, so that it stays still as the axis grows. If `endsAt` is null, it follows the axis's end. (d3-zoom's
 * transform is relative to the whole axis, and so would drift on a live run.)
 */
export type View = { units: number; endsAt: number | null } | null;

/** A view as offsets on the axis. */
export interface Frame {
  from: number;
  to: number;
}

const CLOSEST_ZOOM_UNITS = 10;

/** A value that makes no sense gives the whole axis, or its end. */
export function viewOfParams(params: Pick<URLSearchParams, "get">): View {
  const [units = 0, endsAt = 0] = ["zoom", "until"]
    .map((name) => Number(params.get(name)))
    .map((value) => (Number.isFinite(value) ? value : 0));
  return units > 0 ? { units: Math.max(units, CLOSEST_ZOOM_UNITS), endsAt: endsAt > 0 ? endsAt : null } : null;
}

export function paramsOfView(view: View): { zoom: string; until: string | null } {
  if (view === null) return { zoom: "all", until: null };
  // In a close view, one millisecond is many pixels wide.
  const text = (value: number) => value.toFixed(view.units < 1000 ? 2 : 0);
  return { zoom: text(view.units), until: view.endsAt === null ? null : text(view.endsAt) };
}

export function frameOf(axis: Axis, view: View): Frame {
  if (view === null || view.units >= axis.units) return { from: 0, to: axis.units };
  const wanted = view.endsAt === null ? axis.units : axis.offsetOf(view.endsAt);
  const to = Math.min(Math.max(wanted, view.units), axis.units);
  return { from: to - view.units, to };
}

function viewFrom(axis: Axis, from: number, units: number): View {
  if (units >= axis.units) return null;
  const to = Math.max(from, 0) + units;
  return { units, endsAt: to >= axis.units - units / 1000 ? null : axis.timeAt(to) };
}

/** `anchor`, from 0 at the left edge to 1 at the right, is the point that stays where it is. */
export function zoom(axis: Axis, view: View, factor: number, anchor: number): View {
  const { from, to } = frameOf(axis, view);
  const units = Math.max((to - from) / factor, CLOSEST_ZOOM_UNITS);
  return viewFrom(axis, from + (to - from - units) * anchor, units);
}

/** Moves by a share of the view's own width. */
export function pan(axis: Axis, view: View, share: number): View {
  const { from, to } = frameOf(axis, view);
  return viewFrom(axis, from + (to - from) * share, to - from);
}

/** Moves to one end of the axis, where the view is `units` wide. */
export function jump(axis: Axis, edge: "start" | "end", units: number): View {
  const width = Math.max(units, CLOSEST_ZOOM_UNITS);
  return viewFrom(axis, edge === "start" ? 0 : axis.units - width, width);
}

/** Centres the interval, which then fills `share` of the width. */
export function zoomTo(axis: Axis, { start, end }: Interval, share = 0.8): View {
  const [from, to] = [axis.offsetOf(start), axis.offsetOf(end)];
  const units = Math.max((to - from) / share, CLOSEST_ZOOM_UNITS);
  return viewFrom(axis, (from + to - units) / 2, units);
}

/** Brings the interval on screen without zooming. A view that shows it already stays as it is. */
export function reveal(axis: Axis, view: View, { start, end }: Interval): View {
  const { from, to } = frameOf(axis, view);
  if (axis.offsetOf(end) >= from && axis.offsetOf(start) <= to) return view;
  return viewFrom(axis, axis.offsetOf(start) - (to - from) / 2, to - from);
}
