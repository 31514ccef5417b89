import type { Spread } from "@/lib/contract/shared/answers";

/**
 * Durations, counted in buckets that are each 10% wider than the last. Unlike percentiles, histograms of several days
 * or agents can be added together.
 */
export interface Histogram {
  counts: Record<string, number>;
  maxMs: number;
}

const RATIO = 1.1;

export function addDuration(histogram: Histogram, ms: number): void {
  const bucket = Math.ceil(Math.log(Math.max(1, ms)) / Math.log(RATIO));
  histogram.counts[bucket] = (histogram.counts[bucket] ?? 0) + 1;
  histogram.maxMs = Math.max(histogram.maxMs, ms);
}

export function addHistogram(into: Histogram, { counts, maxMs }: Histogram): void {
  for (const bucket in counts) into.counts[bucket] = (into.counts[bucket] ?? 0) + (counts[bucket] ?? 0);
  into.maxMs = Math.max(into.maxMs, maxMs);
}

/** Shortest first. */
export function bucketsOf({ counts, maxMs }: Histogram): { upToMs: number; count: number }[] {
  return Object.entries(counts).map(([bucket, count]) => ({
    upToMs: Math.min(maxMs, Math.floor(RATIO ** Number(bucket))),
    count,
  }));
}

/** A percentile is the top of its bucket: never below the true one, and at most a tenth above. */
export function spreadOfHistogram(histogram: Histogram | undefined): Spread | null {
  const buckets = histogram ? bucketsOf(histogram) : [];
  const count = buckets.reduce((sum, bucket) => sum + bucket.count, 0);
  if (!histogram || count === 0) return null;
  const rank = (percent: number): number => {
    let left = Math.ceil((count * percent) / 100);
    for (const bucket of buckets) {
      left -= bucket.count;
      if (left <= 0) return bucket.upToMs;
    }
    return histogram.maxMs;
  };
  return { count, p50Ms: rank(50), p95Ms: rank(95), maxMs: histogram.maxMs };
}
