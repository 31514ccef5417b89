import type { Spread } from "@/lib/contract/shared/answers";
/** By nearest rank, so each figure is a duration that was seen. Null when there are none. */
export function spreadOf(durationsMs: readonly number[]): Spread | null {
  if (durationsMs.length === 0) return null;
  const sorted = durationsMs.toSorted((a, b) => a - b);
  const rank = (percent: number) => sorted[Math.ceil((sorted.length * percent) / 100) - 1] as number;
  return { count: sorted.length, p50Ms: rank(50), p95Ms: rank(95), maxMs: rank(100) };
}
