"use client";

import { ChevronLeft, ChevronRight, Play, Square } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from "react";
import { foldAxis } from "@/components/shared/timeline/axis";
import { Button } from "@/components/shared/ui/button";
import type { Drawing } from "./marks";
import { type Moments, SCRUBBER_ID, sincePlaced } from "./moment";

const FRAME_MS = 50;
/** A playback plays in real time, unless that would be too quick to follow or too slow to wait for. */
const PLAY_MS = { least: 4000, most: 20_000 };

/** The playback's slider. It uses the timeline's axis, so idle time that is folded there is just as short here. */
export function Scrubber({ drawing, moments, moment }: { drawing: Drawing; moments: Moments; moment: number }) {
  const { extent, busy, stops } = drawing;
  const axis = useMemo(() => foldAxis(extent, busy), [extent, busy]);
  const [isPlaying, setPlaying] = useState(false);
  const offset = axis.offsetOf(moment);
  const moveTo = (to: number) => moments.choose(to >= axis.units - 0.001 ? null : axis.timeAt(to));

  const playFrame = useEffectEvent(() => {
    const lengthMs = Math.min(Math.max(axis.units, PLAY_MS.least), PLAY_MS.most);
    if (moments.chosen === null) setPlaying(false);
    else moveTo(offset + (axis.units * FRAME_MS) / lengthMs);
  });
  useEffect(() => {
    if (!isPlaying) return;
    const timer = setInterval(playFrame, FRAME_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);

  function togglePlay() {
    if (!isPlaying && moments.chosen === null) moments.choose(axis.start);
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
      onClick={() => moments.choose(to ?? null)}
    />
  );
  const playLabel = isPlaying ? "Stop the playback" : "Start the playback";
  return (
    <div className="flex items-center px-4 pb-3">
      <div className="-ml-1.5 flex shrink-0 sm:w-25.5">
        {step(
          "Previous moment",
          <ChevronLeft />,
          stops.findLast((at) => at < moment),
        )}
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
          stops.find((at) => at > moment),
        )}
      </div>
      <input
        id={SCRUBBER_ID}
        type="range"
        aria-label="Moment"
        aria-valuetext={sincePlaced(moment, moments.placedAt)}
        min={0}
        max={axis.units}
        step="any"
        value={offset}
        className="h-6 min-w-0 flex-1 cursor-pointer accent-ink-faint sm:-mx-2"
        onChange={({ target }) => moveTo(target.valueAsNumber)}
      />
    </div>
  );
}
