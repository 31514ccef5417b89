import type { DatabaseKind } from "@/test/support/database";

export interface Figure {
  what: string;
  value: number;
  unit: string;
  samples?: number;
  target?: { atMost: number } | { atLeast: number };
}

export interface Measure {
  name: string;
  /** Both, if not given. */
  databases?: DatabaseKind[];
  run(database: DatabaseKind): Promise<Figure[]>;
}

/** Nearest rank: always one of the samples. */
export function percentile(samples: number[], percent: number): number {
  const sample = samples.toSorted((a, b) => a - b)[Math.ceil((percent / 100) * samples.length) - 1];
  if (sample === undefined) throw new Error("There are no samples to take a percentile of");
  return sample;
}

export function latencyFigures(what: string, samplesMs: number[], p95AtMost?: number): Figure[] {
  const shared = { unit: "ms", samples: samplesMs.length };
  const target = p95AtMost === undefined ? {} : { target: { atMost: p95AtMost } };
  return [
    { ...shared, what: `${what}, p50`, value: percentile(samplesMs, 50) },
    { ...shared, ...target, what: `${what}, p95`, value: percentile(samplesMs, 95) },
  ];
}

/** For something that takes too long to be repeated often enough for a percentile. */
export function slowestFigure(what: string, samplesMs: number[], atMost?: number): Figure {
  const target = atMost === undefined ? undefined : { atMost };
  return { what: `${what}, slowest`, value: Math.max(...samplesMs), unit: "ms", samples: samplesMs.length, target };
}

export function meetsTarget({ value, target }: Figure): boolean {
  return target === undefined || ("atMost" in target ? value <= target.atMost : value >= target.atLeast);
}

const round = (value: number): number => Number(value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2));

export function formatFigure(figure: Figure): string {
  const { what, value, unit, samples, target } = figure;
  const bound =
    target && ("atMost" in target ? `at most ${round(target.atMost)}` : `at least ${round(target.atLeast)}`);
  const verdict = bound ? `${bound}: ${meetsTarget(figure) ? "met" : "MISSED"}` : "";
  const shown = `${round(value)} ${unit}`;
  return `  ${what.padEnd(80)} ${shown.padStart(14)}  ${(samples ? `n=${samples}` : "").padEnd(7)} ${verdict}`;
}
