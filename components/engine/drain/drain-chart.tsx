"use client";

import { clsx } from "clsx";
import { countAxis, percent } from "@/components/shared/chart/axes";
import { Chart } from "@/components/shared/chart/chart";
import { Legend, type LegendItem } from "@/components/shared/chart/legend";
import type { Shape } from "@/components/shared/chart/look";
import { LimitLine, Steps } from "@/components/shared/chart/marks";
import type { Reading } from "@/components/shared/chart/use-reading";
import type { Tone } from "@/components/shared/ui/tone";
import type { CurveStep } from "@/lib/contract/engine/drain";
import { describeCurveAt, momentsOfCurve, runsAt } from "@/lib/domain/engine/views/drain-curve";
import { formatDuration } from "@/lib/domain/shared/format";
import { type DrainLane, hasOtherDeadlines, ownDeadlineOf } from "./drain";
import { type Frame, isOnAxis, type Scale } from "./scale";

interface Series {
  label: string;
  tone: Tone;
  shape: Shape;
  steps: CurveStep[];
}

/** The curve of the runs that are going, and then those of the others that have anything to show. */
function seriesOf({ drain: { curve }, untilMs, edge }: Frame): [Series, ...Series[]] {
  const isDraining = runsAt(curve.going, untilMs) > 0 && edge !== "stale";
  const others: Series[] = [
    { label: "Overdue", tone: "bad", shape: "bar", steps: curve.overdue ?? [] },
    { label: "Stopped in doubt", tone: "warn", shape: "dashed", steps: curve.inDoubt ?? [] },
    { label: "Released", tone: "good", shape: "line", steps: curve.released },
  ];
  return [
    { label: "Still going", tone: isDraining ? "warn" : "neutral", shape: "area", steps: curve.going },
    ...others.filter(({ steps }) => steps.length > 0),
  ];
}

/** Explains the curves, and whatever else the picture has that does not carry its own name. */
export function DrainLegend({ frame, lanes }: { frame: Frame; lanes: readonly DrainLane[] }) {
  const { drain, scale, edge } = frame;
  const hasOwnDeadline = lanes.some(({ pause }) => isOnAxis(scale, ownDeadlineOf(drain, pause) ?? -1));
  const marks: (LegendItem | false)[] = [
    lanes.some(({ pause }) => pause?.stoppedAt && !pause.calledOff) && {
      label: "Stopped",
      tone: edge === "stale" ? "neutral" : "held",
      shape: "line",
    },
    lanes.some(({ pause }) => pause?.releasedAt && !pause.attached) && { label: "Resuming", tone: "good" },
    hasOwnDeadline && { label: "A run's own deadline", shape: "tick" },
    drain.pins.some(({ kind }) => kind === "finding") && { label: "Finding", shape: "dot" },
    drain.pins.some(({ kind }) => kind === "note") && { label: "Note", shape: "diamond" },
  ];
  return <Legend items={[...seriesOf(frame), ...marks.filter((mark) => mark !== false)]} />;
}

function pointsOf(steps: CurveStep[], fromMs: number, toMs: number) {
  const within = steps.map(({ ms }) => ms).filter((ms) => ms > fromMs && ms <= toMs);
  return [fromMs, ...within, toMs].map((ms) => ({ x: ms, y: runsAt(steps, ms) }));
}

/** Leaves out the stretches at zero before and after a curve, where it would cover the main one. */
function offTheFloor(points: ReturnType<typeof pointsOf>) {
  const [first, last] = [points.findIndex(({ y }) => y > 0), points.findLastIndex(({ y }) => y > 0)];
  const rise = first > 0 ? [{ x: points[first]?.x ?? 0, y: 0 }] : [];
  return first < 0 ? [] : [...rise, ...points.slice(first, last + 2)];
}

function readingsOf({ drain: { curve, pins }, scale: { fromMs, toMs, deadlineMs }, untilMs }: Frame): Reading[] {
  const moments = new Set([fromMs, deadlineMs, ...momentsOfCurve(curve), ...pins.map(({ ms }) => ms)]);
  return [...moments]
    .filter((ms) => ms >= fromMs && ms <= Math.min(toMs, untilMs))
    .sort((a, b) => a - b)
    .map((ms) => {
      const when = `${formatDuration(ms)}${ms === deadlineMs ? ", the deadline" : ""}`;
      const pinned = new Set(pins.filter((pin) => pin.ms === ms).map(({ text }) => text));
      const text = [`${when}: ${describeCurveAt(curve, ms)}`, ...pinned].join(". ");
      return { x: ms, y: runsAt(curve.going, ms), text };
    });
}

/** Runs against time, in front of the budget's shares and its deadline. */
export function DrainChart({ frame }: { frame: Frame }) {
  const { drain, scale, untilMs, edge } = frame;
  const { axis, fromMs, toMs, deadlineMs } = scale;
  const series = seriesOf(frame);
  const most = Math.max(0, ...series.flatMap(({ steps }) => steps.map(({ runs }) => runs)));
  const endMs = Math.max(Math.min(untilMs, toMs), fromMs);
  // Where budgets differ, a run that is going after the deadline that is drawn need not be overdue.
  const isShared = !hasOtherDeadlines(drain);
  const bands = scale.bands.filter(({ name }) => isShared || name !== "Overdue");
  const deadline = percent(axis.shareOf(deadlineMs));
  return (
    <Chart
      label="Runs still going, over time"
      x={axis}
      // The room above the highest count is for the names of the bands.
      y={countAxis("Runs", most, 0.2)}
      readings={readingsOf(frame)}
      snap="latest"
      height="h-36 @2xl:h-44"
    >
      <Bands axis={axis} bands={bands} />
      {series.map(({ label, steps, tone, shape }, index) => {
        const points = pointsOf(steps, fromMs, endMs);
        return <Steps key={label} points={index === 0 ? points : offTheFloor(points)} tone={tone} shape={shape} />;
      })}
      {isOnAxis(scale, deadlineMs) && (
        <>
          <LimitLine x={deadlineMs} />
          <span
            className="absolute bottom-full mb-0.5 w-max max-w-full truncate font-medium text-ink"
            style={{ left: deadline, translate: `-${deadline}` }}
          >
            Deadline{!isShared && drain.budgetAgent && ` of ${drain.budgetAgent}`}
          </span>
        </>
      )}
      {drain.pins
        .filter(({ ms }) => isOnAxis(scale, ms))
        .map(({ ms, kind }, index) => (
          <span
            // biome-ignore lint/suspicious/noArrayIndexKey: several pins can be alike, and none has any state
            key={index}
            className={clsx(
              "absolute -bottom-1 size-1.5 -translate-x-1/2 bg-ink-soft ring-2 ring-surface",
              kind === "note" ? "rotate-45" : "rounded-full",
            )}
            style={{ left: percent(axis.shareOf(ms)) }}
          />
        ))}
      {edge === "stale" && untilMs < toMs && (
        <div
          className="@container absolute inset-y-0 right-0 grid place-items-center overflow-clip border-ink border-l bg-muted/80"
          style={{ left: percent(axis.shareOf(untilMs)) }}
        >
          <span className="whitespace-nowrap @max-[1rem]:hidden @max-[4.5rem]:[writing-mode:vertical-rl]">
            Not known
          </span>
        </div>
      )}
      {edge === "moment" && <Cursor share={axis.shareOf(untilMs)} />}
    </Chart>
  );
}

export function Cursor({ share }: { share: number }) {
  return <span className="absolute inset-y-0 w-px -translate-x-1/2 bg-ink" style={{ left: percent(share) }} />;
}

function Bands({ axis, bands }: Pick<Scale, "axis" | "bands">) {
  return bands.map(({ name, fromMs, toMs }) => {
    const [from, to] = [axis.shareOf(fromMs), axis.shareOf(toMs)];
    const isShare = name === "Signal" || name === "Drain" || name === "Checkpoint";
    return (
      to > from && (
        <div
          key={name}
          className={clsx(
            "@container absolute inset-y-0 overflow-clip border-line-strong",
            from > 0 && "border-l",
            isShare && "bg-ink/3",
            name === "Overdue" && "bg-bad-solid/6 text-bad",
          )}
          style={{ left: percent(from), width: percent(to - from) }}
        >
          <span
            className={clsx(
              "absolute top-1 left-1 whitespace-nowrap",
              name === "Checkpoint"
                ? "@max-[4.5rem]:[writing-mode:vertical-rl]"
                : "@max-[3.25rem]:[writing-mode:vertical-rl]",
            )}
          >
            {name}
            {isShare && <span className="@max-[7.25rem]:hidden">'s share</span>}
          </span>
        </div>
      )
    );
  });
}
