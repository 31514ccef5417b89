"use client";

import type { ComponentProps, ReactNode } from "react";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { DrainLane } from "./drain";
import { DrainChart, DrainLegend } from "./drain-chart";
import { LaneRow, type LaneWords } from "./lane-row";
import type { Frame, Scale, Zoom } from "./scale";

interface DrainPictureProps<Lane extends DrainLane> {
  frame: Frame;
  /** The lanes to draw, in their order. */
  lanes: readonly Lane[];
  wordsOf: (lane: Lane) => LaneWords;
  table: ComponentProps<"table"> & { "aria-label": string };
  /** Stands beside the curve. */
  lead: ReactNode;
  /** Stands under the curve, and is as wide. */
  controls?: ReactNode;
}

/** The curve of all a hold's runs, and under it some of those runs with their effects, on one axis of time. */
export function DrainPicture<Lane extends DrainLane>(props: DrainPictureProps<Lane>) {
  const { frame, lanes, wordsOf, table, lead, controls } = props;
  const { sampled, inDoubt } = frame.drain.curve;
  return (
    <div className="@container *:[--plot-width:54%] @4xl:*:[--plot-width:62%]">
      <div className="grid break-inside-avoid gap-3 px-4 py-3 @2xl:grid-cols-[minmax(0,1fr)_var(--plot-width)]">
        <div className="flex min-w-0 flex-col gap-2">
          {lead}
          <DrainLegend frame={frame} lanes={lanes} />
          {sampled && (
            <p className="text-ink-faint text-xs">Close steps are merged, so a count may be a little high.</p>
          )}
          {inDoubt === null && (
            <p className="text-ink-faint text-xs">
              An earlier version stored this review, without the times at which runs were overdue or in doubt.
            </p>
          )}
        </div>
        <div className="min-w-0">
          <DrainChart frame={frame} />
          {controls}
        </div>
      </div>
      {lanes.length > 0 && (
        <table {...table} className="block text-left">
          <thead className="sr-only">
            <tr>
              {["Run", "State", "Detail", "Its pause and its effects"].map((heading) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody className="block">
            {lanes.map((lane) => (
              <LaneRow key={lane.run.id} frame={frame} lane={lane} words={wordsOf(lane)} />
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

const zoomLabels: Record<Zoom, string> = { all: "Whole hold", drain: "Drain", resume: "Resume" };

export function ZoomChoice({ scale }: { scale: Scale }) {
  const [, setParams] = useUrlParams();
  return (
    <fieldset aria-label="Zoom" className="flex rounded-md bg-muted p-0.5">
      {scale.zooms.map((zoom) => (
        <button
          key={zoom}
          type="button"
          aria-label={`Zoom: ${zoomLabels[zoom]}`}
          aria-pressed={zoom === scale.zoom}
          className="h-6 pointer-coarse:h-8 rounded border border-transparent px-2 font-medium text-ink-soft text-xs hover:text-ink aria-pressed:border-line-strong aria-pressed:bg-surface aria-pressed:text-ink"
          onClick={() => setParams({ zoom: zoom === "all" ? null : zoom })}
        >
          {zoomLabels[zoom]}
        </button>
      ))}
    </fieldset>
  );
}
