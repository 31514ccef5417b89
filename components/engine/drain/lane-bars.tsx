"use client";

import { clsx } from "clsx";
import { percent } from "@/components/shared/chart/axes";
import { barFill, markColour } from "@/components/shared/chart/look";
import { type Tone, toneText } from "@/components/shared/ui/tone";
import { totalOf } from "@/lib/domain/engine/model/budget";
import type { Pause } from "@/sdk/src/protocol";
import { type DrainLane, msInto, ownDeadlineOf } from "./drain";
import { type Frame, isOnAxis } from "./scale";
import { stateWords, type Write, type WriteState } from "./writes";

const NEVER = Number.POSITIVE_INFINITY;

interface BarProps {
  frame: Frame;
  fromMs: number;
  toMs: number;
  tone: Tone;
  shape?: "bar" | "line" | "dashed";
  /** A neutral bar is drawn pale, so that the effects stand out from their runs. */
  isPale?: boolean;
}

/** Draws the part of a span that is on the axis, and that had come by the frame's moment. */
function Bar({ frame: { scale, untilMs }, fromMs, toMs, tone, shape = "bar", isPale }: BarProps) {
  const [from, to] = [Math.max(fromMs, scale.fromMs), Math.min(toMs, scale.toMs, untilMs)];
  if (to < from) return null;
  const fill = tone === "neutral" && isPale ? "bg-current/35" : barFill[tone];
  const left = scale.axis.shareOf(from);
  return (
    <span
      className={clsx(
        "absolute top-1/2 -translate-y-1/2",
        markColour[tone],
        shape === "bar" ? ["h-full min-w-0.5 rounded-xs", fill] : "border-current border-t-2",
        shape === "dashed" && "border-dashed",
      )}
      style={{ left: percent(left), width: percent(scale.axis.shareOf(to) - left) }}
    />
  );
}

/** A run's own time: a bar while it was going, a line while it was stopped, and a bar for its resume. */
export function PauseBar(props: { frame: Frame; pause: Pause } & Pick<DrainLane, "resumingAt" | "endedAt">) {
  const { frame, pause, resumingAt, endedAt } = props;
  const { drain, scale, untilMs, edge } = frame;
  const msOf = (at: string | null) => (at === null ? NEVER : msInto(drain, at));
  const [fromMs, stopMs, resumingMs] = [msOf(pause.requestedAt), msOf(pause.stoppedAt), msOf(resumingAt)];
  const deadlineMs = fromMs + totalOf(pause.budget);
  const isGoing = stopMs > untilMs && edge !== "stale";
  const ownDeadlineMs = ownDeadlineOf(drain, pause);
  const heldToMs = Math.min(resumingMs, msOf(endedAt));
  return (
    <span className="relative block h-2.5">
      {heldToMs > stopMs && !pause.calledOff && (
        <Bar
          frame={frame}
          fromMs={stopMs}
          toMs={heldToMs}
          tone={pause.clean === false ? "warn" : edge === "stale" ? "neutral" : "held"}
          shape={pause.clean === false ? "dashed" : "line"}
        />
      )}
      <Bar
        frame={frame}
        fromMs={fromMs}
        toMs={Math.min(stopMs, deadlineMs)}
        tone={isGoing ? "warn" : "neutral"}
        isPale
      />
      {stopMs > deadlineMs && <Bar frame={frame} fromMs={deadlineMs} toMs={stopMs} tone="bad" />}
      {!pause.attached && (
        <Bar
          frame={frame}
          fromMs={resumingMs}
          toMs={Math.min(msOf(pause.resumeEndedAt), msOf(endedAt))}
          tone={pause.resumeOutcome === "failed" ? "bad" : "good"}
        />
      )}
      {ownDeadlineMs !== null && isOnAxis(scale, ownDeadlineMs) && (
        <span
          className="absolute -inset-y-1 w-0.5 -translate-x-1/2 bg-ink-faint"
          style={{ left: percent(scale.axis.shareOf(ownDeadlineMs)) }}
        />
      )}
    </span>
  );
}

const tones: Record<WriteState, Tone> = {
  in_flight: "warn",
  succeeded: "neutral",
  failed: "neutral",
  unknown: "bad",
  settled: "neutral",
  landed_late: "bad",
  leaked: "bad",
};

/** An effect's name and outcome over its bar. A diamond marks where a write landed after the stop. */
export function WriteBar({ frame, write: { name, state, bar, landedMs } }: { frame: Frame; write: Write }) {
  const { scale, edge } = frame;
  const isLastSeen = state === "in_flight" && edge === "stale";
  const tone = isLastSeen ? "neutral" : tones[state];
  return (
    <span className="mt-1 block">
      <span className="flex text-xs">
        {/* The name starts where its bar does, or as near as it has room. */}
        <span className="shrink-1000" style={{ width: percent(scale.axis.shareOf(bar?.fromMs ?? landedMs ?? 0)) }} />
        <span className="truncate text-ink">{name}</span>{" "}
        <span className={clsx("ml-1.5 shrink-0 pr-1", toneText[tone])}>
          {isLastSeen ? "was in flight" : stateWords[state]}
        </span>
      </span>
      <span className="relative mt-0.5 block h-1.5">
        {bar && <Bar frame={frame} {...bar} tone={tone} />}
        {bar && landedMs !== null && <Bar frame={frame} fromMs={bar.toMs} toMs={landedMs} tone="bad" shape="dashed" />}
        {landedMs !== null && isOnAxis(scale, landedMs) && (
          <span
            className="-translate-1/2 absolute top-1/2 size-2 rotate-45 bg-bad-solid"
            style={{ left: percent(scale.axis.shareOf(landedMs)) }}
          />
        )}
      </span>
    </span>
  );
}
