"use client";

import { clsx } from "clsx";
import { ChevronLeft, ChevronRight, Play, Square } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Frame } from "@/components/engine/drain/scale";
import { plotInset } from "@/components/shared/chart/chart";
import { Button } from "@/components/shared/ui/button";
import { type Moments, SCRUBBER_ID, sincePlaced } from "./moment";

const FRAME_MS = 50;
/** How long a playback takes to cross the axis. */
const PLAY_MS = 8000;

interface ScrubberProps {
  frame: Frame;
  moments: Moments;
  /** The moments to step between, in milliseconds since the request. */
  stops: number[];
}

/** The playback's slider, which lies along the picture's axis, and its buttons. */
export function Scrubber({ frame: { drain, scale, untilMs }, moments, stops }: ScrubberProps) {
  const { axis, fromMs, deadlineMs } = scale;
  const [isPlaying, setPlaying] = useState(false);
  const share = axis.shareOf(untilMs);
  const lastShare = axis.shareOf(drain.knownMs);
  const goTo = (ms: number) => moments.choose(moments.placedAt + ms);
  const moveTo = (to: number) => (to >= lastShare ? moments.choose(null) : goTo(axis.valueAt(to)));

  const playFrame = useEffectEvent(() => {
    if (moments.chosen === null) setPlaying(false);
    else moveTo(share + FRAME_MS / PLAY_MS);
  });
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(playFrame, FRAME_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);

  function togglePlay() {
    if (!isPlaying && share >= lastShare) goTo(fromMs);
    setPlaying(!isPlaying);
  }

  const step = (label: string, icon: ReactNode, to: number | undefined) => (
    <Button
      variant="ghost"
      size="icon"
      aria-label={label}
      title={label}
      icon={icon}
      disabledReason={to === undefined ? "There are no more moments in that direction." : undefined}
      onClick={() => to !== undefined && goTo(to)}
    />
  );
  // The end of the axis can be the deadline. Then it is the first stop on the way back.
  const previous = stops.findLast((ms) => ms < untilMs || (ms === untilMs && moments.chosen === null));
  const playLabel = isPlaying ? "Stop the playback" : "Start the playback";
  return (
    <div className={clsx("mt-1", plotInset)}>
      <input
        id={SCRUBBER_ID}
        type="range"
        aria-label="Moment"
        aria-valuetext={`${sincePlaced(untilMs, 0)}${untilMs === deadlineMs ? ", the deadline" : ""}`}
        min={0}
        max={1}
        step="any"
        value={share.toFixed(5)}
        className="-mx-2 block h-6 w-[calc(100%+1rem)] cursor-pointer accent-ink-faint"
        onChange={({ target }) => moveTo(target.valueAsNumber)}
      />
      <div className="flex items-center justify-center">
        {step("Previous moment", <ChevronLeft />, previous)}
        <Button
          variant="ghost"
          size="icon"
          aria-label={playLabel}
          title={playLabel}
          icon={isPlaying ? <Square /> : <Play />}
          onClick={togglePlay}
        />
        {step(
          "Next moment",
          <ChevronRight />,
          stops.find((ms) => ms > untilMs),
        )}
        {stops.includes(deadlineMs) && (
          <Button variant="ghost" size="sm" onClick={() => goTo(deadlineMs)}>
            Go to the deadline
          </Button>
        )}
      </div>
    </div>
  );
}
