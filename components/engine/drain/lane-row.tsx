"use client";

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { RunLink, runName } from "@/components/engine/status/run-link";
import { percent } from "@/components/shared/chart/axes";
import { plotInset } from "@/components/shared/chart/chart";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { type DrainLane, earlierStartOf } from "./drain";
import { Cursor } from "./drain-chart";
import { PauseBar, WriteBar } from "./lane-bars";
import { type Frame, isOnAxis } from "./scale";
import { describePauseTimes, describeWrite, writesOf } from "./writes";

/** What a page has to say about a lane's run, beside its bars. */
export interface LaneWords {
  state: ReactNode;
  detail: ReactNode;
  time: ReactNode;
}

export function LaneRow({ frame, lane, words }: { frame: Frame; lane: DrainLane; words: LaneWords }) {
  const { drain, scale, untilMs, edge } = frame;
  const { run, pause, resumingAt, endedAt } = lane;
  const [params, setParams] = useUrlParams();
  const isSelected = params.get("run") === run.id;
  const writes = writesOf(drain, lane, untilMs);
  const earlierStart = earlierStartOf(drain, pause);
  return (
    <tr
      className={clsx(
        "grid break-inside-avoid grid-cols-[minmax(0,1fr)_auto] gap-x-3 border-t px-4",
        "@2xl:grid-cols-[minmax(0,1fr)_auto_var(--plot-width)] @2xl:grid-rows-[auto_1fr]",
        isSelected ? "bg-muted/50 print:bg-transparent" : "hover:bg-muted/30",
      )}
    >
      <th scope="row" className="p-0 pt-2 font-normal">
        <RunLink run={run} />
      </th>
      <td className="p-0 pt-2 text-right">{words.state}</td>
      <td className="col-span-2 flex items-baseline justify-between gap-3 p-0 pt-0.5 text-ink-soft text-xs @2xl:pb-2">
        <div className="wrap-anywhere min-w-0">
          <div className="line-clamp-4 print:line-clamp-none">{words.detail}</div>
          {earlierStart && <p className="text-ink-faint">{earlierStart}</p>}
        </div>{" "}
        {words.time}
      </td>
      <td className="col-span-2 flex flex-col p-0 @2xl:col-span-1 @2xl:col-start-3 @2xl:row-span-2 @2xl:row-start-1">
        <div className={clsx("relative flex flex-1", plotInset)}>
          {isOnAxis(scale, scale.deadlineMs) && (
            <span
              className="absolute inset-y-0 border-ink/40 border-l border-dashed"
              style={{ left: percent(scale.axis.shareOf(scale.deadlineMs)) }}
            />
          )}
          {edge === "moment" && <Cursor share={scale.axis.shareOf(untilMs)} />}
          {pause && (
            <button
              type="button"
              aria-expanded={isSelected}
              className="relative flex w-full flex-col justify-start py-2 text-left @2xl:pt-3.5"
              onClick={() => setParams({ run: isSelected ? null : run.id })}
            >
              <span className="sr-only">Times of {runName(run)}. </span>
              <PauseBar frame={frame} pause={pause} resumingAt={resumingAt} endedAt={endedAt} />
              {writes.map((write) => (
                <WriteBar key={write.key} frame={frame} write={write} />
              ))}
            </button>
          )}
        </div>
        {isSelected && pause && (
          <ul className={clsx("wrap-anywhere space-y-0.5 pb-2 text-ink-soft text-xs print:hidden", plotInset)}>
            <li>{describePauseTimes(drain, lane, untilMs)}</li>
            {writes.map((write) => (
              <li key={write.key}>
                <span className="text-ink">{write.name}:</span> {describeWrite(drain, write)}
              </li>
            ))}
          </ul>
        )}
      </td>
    </tr>
  );
}
