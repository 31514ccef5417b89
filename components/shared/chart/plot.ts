"use client";

import { createContext, use } from "react";
import type { Axis } from "./axes";

export const PlotContext = createContext<{ x: Axis; y: Axis } | null>(null);

/** The axes of the chart that a mark is drawn in. */
export function usePlot(): { x: Axis; y: Axis } {
  const plot = use(PlotContext);
  if (!plot) throw new Error("A chart's marks must be children of a Chart.");
  return plot;
}
