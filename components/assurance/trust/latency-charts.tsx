"use client";

import { max, rollups, sum } from "d3-array";
import { countAxis, dayAxis, formatDay, logDurationAxis } from "@/components/shared/chart/axes";
import { Chart } from "@/components/shared/chart/chart";
import { Bars, LimitLine } from "@/components/shared/chart/marks";
import type { Reading } from "@/components/shared/chart/use-reading";
import { useNow } from "@/lib/client/shared/live/provider";
import type { Phase, TrustCharts } from "@/lib/contract/assurance/trust";
import { PROOF_DAYS } from "@/lib/domain/assurance/trust/verdict";
import { formatDuration, noData, plural } from "@/lib/domain/shared/format";
import { DAY_MS } from "@/lib/domain/shared/time";

const BINS = 32;
/** Leaves room above the dashed line for its label. */
const HEADROOM = 5;

interface ChartProps {
  charts: TrustCharts;
  phase: Phase;
  /** What the phase is called. */
  name: string;
  limitMs: number;
  limitName: string;
  /** The longest duration that the axis must reach. */
  longestMs: number;
}

const toneOf = (ms: number, limitMs: number) => (ms > limitMs ? ("bad" as const) : ("neutral" as const));

export function Distribution({ charts, phase, name, limitMs, limitName, longestMs }: ChartProps) {
  const x = logDurationAxis("Duration, on a logarithmic scale", longestMs);
  const bins = rollups(
    charts.distribution[phase],
    (buckets) => ({ count: sum(buckets, ({ count }) => count), upToMs: max(buckets, ({ upToMs }) => upToMs) ?? 0 }),
    ({ upToMs }) => Math.min(Math.floor(x.shareOf(upToMs) * BINS), BINS - 1),
  ).map(([bin, { count, upToMs }]) => ({
    from: x.valueAt(bin / BINS),
    middle: x.valueAt((bin + 0.5) / BINS),
    to: x.valueAt((bin + 1) / BINS),
    value: count,
    upToMs,
    tone: toneOf(upToMs, limitMs),
  }));
  const total = sum(bins, ({ value }) => value);
  let soFar = 0;
  const readings = bins.map(({ middle, value, upToMs }): Reading => {
    soFar += value;
    const longer = total - soFar;
    const rest = longer === 0 ? "None took longer" : `${plural(longer, "pause")} took longer`;
    return { x: middle, y: value, text: `${plural(value, "pause")} of about ${formatDuration(upToMs)}. ${rest}` };
  });
  return (
    <Chart
      label={`${name}: pauses by duration`}
      x={x}
      y={countAxis("Pauses", max(bins, ({ value }) => value) ?? 0)}
      readings={readings}
    >
      <Bars bars={bins} />
      <LimitLine x={limitMs} label={`${limitName} ${formatDuration(limitMs)}`} />
    </Chart>
  );
}

/** Each day's 95th percentile. */
export function Trend({ charts, phase, name, limitMs, limitName, longestMs }: ChartProps) {
  const x = dayAxis("Day (UTC)", useNow(), PROOF_DAYS);
  const spreads = new Map(charts.trend.map(({ day, latency }) => [Date.parse(day), latency[phase]]));
  const days = Array.from({ length: PROOF_DAYS }, (_, index) => {
    const from = x.valueAt(0) + index * DAY_MS;
    return { from, spread: spreads.get(from) };
  });
  const readings = days.map(({ from, spread }): Reading => {
    const figure = spread ? `${formatDuration(spread.p95Ms)}, from ${plural(spread.count, "pause")}` : noData;
    return { x: from + DAY_MS / 2, ...(spread && { y: spread.p95Ms }), text: `${formatDay(from)}: ${figure}` };
  });
  const bars = days.flatMap(({ from, spread }) =>
    spread ? { from, to: from + DAY_MS, value: spread.p95Ms, tone: toneOf(spread.p95Ms, limitMs) } : [],
  );
  return (
    <Chart
      label={`${name}: 95th percentile by day`}
      x={x}
      y={logDurationAxis("95th percentile", longestMs * HEADROOM, 6)}
      readings={readings}
    >
      <Bars bars={bars} />
      <LimitLine y={limitMs} label={`${limitName} ${formatDuration(limitMs)}`} />
    </Chart>
  );
}
