"use client";

import { clsx } from "clsx";
import { rollup, sum } from "d3-array";
import { scaleLog } from "d3-scale";
import { useNow } from "@/lib/client/shared/live/provider";
import type { Phase, TrustCharts } from "@/lib/contract/assurance/trust";
import { PROOF_DAYS } from "@/lib/domain/assurance/trust/verdict";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { DAY_MS } from "@/lib/domain/shared/time";

const BINS = 32;
const SHORTEST_MS = 1;

/** Gives a position from 0 to 1. Pauses run from milliseconds to minutes, so only a logarithmic scale shows them all. */
export type Scale = (ms: number) => number;

export function scaleUpTo(longestMs: number): Scale {
  return scaleLog([SHORTEST_MS, longestMs * 1.5], [0, 1]).clamp(true);
}

const percent = (share: number) => `${share * 100}%`;

export function Axis({ scale }: { scale: Scale }) {
  const ticks = [10, 100, 1000, 10_000, 600_000].filter((ms) => scale(ms) < 0.94);
  return (
    <div aria-hidden className="relative h-4">
      {ticks.map((ms) => (
        <span key={ms} className="absolute -translate-x-1/2 whitespace-nowrap" style={{ left: percent(scale(ms)) }}>
          {formatDuration(ms)}
        </span>
      ))}
    </div>
  );
}

interface ChartProps {
  charts: TrustCharts;
  phase: Phase;
  limitMs: number;
  scale: Scale;
}

export function Distribution({ charts, phase, limitMs, scale }: ChartProps) {
  const bins = rollup(
    charts.distribution[phase],
    (buckets) => ({
      count: sum(buckets, ({ count }) => count),
      upToMs: Math.max(...buckets.map(({ upToMs }) => upToMs)),
    }),
    ({ upToMs }) => Math.min(Math.floor(scale(upToMs) * BINS), BINS - 1),
  );
  const most = Math.max(1, ...[...bins.values()].map(({ count }) => count));
  const words = ({ count, upToMs }: { count: number; upToMs: number }) =>
    `${plural(count, "pause")} up to ${formatDuration(upToMs)}`;
  return (
    <div
      role="img"
      aria-label={`Distribution: ${[...bins.values()].map(words).join(", ")}`}
      className="relative h-10 border-b"
    >
      {[...bins].map(([bin, each]) => (
        <span
          key={bin}
          title={words(each)}
          className={clsx(
            "absolute bottom-0 min-h-0.5 rounded-t-xs",
            each.upToMs > limitMs ? "bg-bad-solid" : "bg-ink-faint",
          )}
          style={{
            left: percent(bin / BINS),
            width: `calc(${percent(1 / BINS)} - 1px)`,
            height: percent(each.count / most),
          }}
        />
      ))}
      <span
        className="absolute inset-y-0 border-ink border-l border-dashed"
        style={{ left: percent(scale(limitMs)) }}
      />
    </div>
  );
}

/** Each day's 95th percentile. */
export function Trend({ charts, phase, limitMs, scale }: ChartProps) {
  const today = Math.floor(useNow() / DAY_MS);
  const days = charts.trend.flatMap(({ day, latency }) => {
    const spread = latency[phase];
    return spread
      ? { day, ...spread, words: `${day}: ${formatDuration(spread.p95Ms)} over ${plural(spread.count, "pause")}` }
      : [];
  });
  return (
    <div
      role="img"
      aria-label={`95th percentile by day: ${days.map(({ words }) => words).join(", ")}`}
      className="relative h-10 border-b"
    >
      {days.map(({ day, p95Ms, words }) => (
        <span
          key={day}
          title={words}
          className={clsx(
            "absolute bottom-0 min-h-0.5 rounded-t-xs",
            p95Ms > limitMs ? "bg-bad-solid" : "bg-ink-faint",
          )}
          style={{
            right: percent((today - Date.parse(day) / DAY_MS) / PROOF_DAYS),
            width: `calc(${percent(1 / PROOF_DAYS)} - 1px)`,
            height: percent(scale(p95Ms)),
          }}
        />
      ))}
      <span
        className="absolute inset-x-0 border-ink border-t border-dashed"
        style={{ bottom: percent(scale(limitMs)) }}
      />
    </div>
  );
}
