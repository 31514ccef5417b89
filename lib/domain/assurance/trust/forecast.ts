/**
 * A forecast says how long a pause would take if it began now. Most of a pause is the wait for effects in flight, so
 * each of those is compared with the agent's past effects of the same key or label that lasted at least as long. The
 * agent's usual time for the signal and the checkpoint is added to that.
 */

import type { Forecast } from "@/lib/contract/assurance/trust";
import { totalOf } from "@/lib/domain/engine/model/budget";
import type { RunRecord } from "@/lib/domain/engine/model/records";
import { spreadOf } from "@/lib/domain/shared/spread";
import type { AgentSettings } from "@/sdk/src/protocol";

/** A forecast needs at least this many finished effects to go by. */
const MIN_SAMPLES = 3;
const CONFIDENCE = 0.95;
/** The time assumed for the signal and the checkpoint, until the agent has been paused often enough to measure it. */
const ASSUMED_OVERHEAD = { p50Ms: 50, p95Ms: 1000 };
const OVERHEAD_SAMPLES = 20;

/** How long an agent's effects and pauses have taken lately. Durations are sorted. */
export interface Profile {
  byKey: Map<string, number[]>;
  byLabel: Map<string, number[]>;
  all: number[];
  /** Null if the agent has too little history to forecast from. */
  overhead: Record<keyof Overhead, { p50Ms: number; p95Ms: number }> | null;
}

export interface Overhead {
  /** What a pause took without its wait for effects. */
  quietMs: number;
  /**
   * The part of `quietMs` that comes after the last effect. The signal overlaps with the effects, so it adds nothing to
   * them.
   */
  checkpointMs: number;
}

export interface FinishedEffect {
  key: string;
  label: string | null;
  durationMs: number;
}

export function profileOf(effects: FinishedEffect[], overheads: Overhead[]): Profile {
  const sorted = effects.toSorted((a, b) => a.durationMs - b.durationMs);
  const groupBy = (field: "key" | "label") => {
    const groups = new Map<string, number[]>();
    for (const { [field]: name, durationMs } of sorted) {
      if (name !== null) (groups.get(name) ?? groups.set(name, []).get(name))?.push(durationMs);
    }
    return groups;
  };
  const floorMs = overheads.length < OVERHEAD_SAMPLES ? ASSUMED_OVERHEAD.p95Ms : 0;
  const usual = (part: keyof Overhead) => {
    const { p50Ms, p95Ms } = spreadOf(overheads.map((each) => each[part])) ?? ASSUMED_OVERHEAD;
    return { p50Ms, p95Ms: Math.max(p95Ms, floorMs) };
  };
  const hasHistory = overheads.length > 0 || effects.length >= MIN_SAMPLES;
  return {
    byKey: groupBy("key"),
    byLabel: groupBy("label"),
    all: sorted.map(({ durationMs }) => durationMs),
    overhead: hasHistory ? { quietMs: usual("quietMs"), checkpointMs: usual("checkpointMs") } : null,
  };
}

/** An attached run has no signal and no checkpoint. Its keys name single requests, so only labels tell effects apart. */
export function forAttachedRuns(profile: Profile | undefined): Profile | undefined {
  const overhead = { quietMs: ASSUMED_OVERHEAD, checkpointMs: { p50Ms: 0, p95Ms: 0 } };
  return profile && { ...profile, byKey: new Map(), overhead };
}

function countUpTo(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * An effect in flight, with the past durations of its kind. `outlasted` is how many of those it has already exceeded.
 */
interface RunningEffect {
  durations: number[];
  elapsedMs: number;
  outlasted: number;
  longestLeftMs: number;
}

function runningEffectOf(durations: number[], elapsedMs: number): RunningEffect {
  const longestLeftMs = (durations.at(-1) ?? 0) - elapsedMs;
  return { durations, elapsedMs, outlasted: countUpTo(durations, elapsedMs), longestLeftMs };
}

/**
 * The time by which all the effects will have ended with the given chance, or undefined if history cannot reach that
 * chance. `unseen` adds imaginary samples longer than any real one, so that a short history does not claim certainty.
 */
function timeToEndAll(running: RunningEffect[], chance: number, unseen: number): number | undefined {
  const chanceBy = (ms: number) =>
    running.reduce(
      (product, { durations, elapsedMs, outlasted }) =>
        (product * (countUpTo(durations, elapsedMs + ms) - outlasted)) / (durations.length - outlasted + unseen),
      1,
    );
  let [low, high] = [0, Math.ceil(Math.max(0, ...running.map(({ longestLeftMs }) => longestLeftMs)))];
  if (chanceBy(high) < chance) return undefined;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (chanceBy(middle) >= chance) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How long a pause of one agent's runs would take, given all that they have in flight. Null is "no data". */
export function forecastPause(
  inFlight: RunRecord["inFlight"],
  profile: Profile | undefined,
  { budget, overrun }: Pick<AgentSettings, "budget" | "overrun">,
  now: number,
): Forecast | null {
  const effects = inFlight.filter(({ kind }) => kind === "effect");
  if (!profile?.overhead || (effects.length > 0 && profile.all.length < MIN_SAMPLES)) return null;
  const running = effects.map(({ key, label, startedAt }) => {
    // A key or a label may be unique, such as an order's number, and so have no history. Then all the agent's effects
    // are used.
    const kinds = [profile.byKey.get(key), profile.byLabel.get(label ?? "")];
    const durations = kinds.find((known) => known && known.length >= MIN_SAMPLES) ?? profile.all;
    return runningEffectOf(durations, Math.max(0, now - startedAt));
  });
  const usual = running.filter(({ longestLeftMs }) => longestLeftMs > 0);
  const unusualMs = Math.max(0, ...running.flatMap((each) => (each.longestLeftMs > 0 ? [] : each.elapsedMs)));
  const pastLongestMs = Math.max(0, ...usual.map((each) => each.longestLeftMs + (each.durations.at(-1) ?? 0) / 4));
  const medianMs = Math.max(timeToEndAll(usual, 0.5, 0) ?? 0, unusualMs / 2);
  const boundMs = Math.max(timeToEndAll(usual, CONFIDENCE, 1) ?? pastLongestMs, unusualMs * 2);

  const budgetMs = totalOf(budget);
  const abortMs = overrun === "abort" ? budgetMs - budget.checkpointMs : Number.POSITIVE_INFINITY;
  const { quietMs, checkpointMs } = profile.overhead;
  const pauseMs = (drainMs: number, rank: "p50Ms" | "p95Ms") =>
    Math.round(Math.max(quietMs[rank], Math.min(drainMs, abortMs) + checkpointMs[rank]));
  const [expectedMs, upperMs] = [pauseMs(medianMs, "p50Ms"), pauseMs(boundMs, "p95Ms")];
  const misses = (drainMs: number, totalMs: number) => drainMs > abortMs || totalMs > budgetMs;
  return {
    expectedMs,
    upperMs,
    budgetMs,
    overrun: misses(medianMs, expectedMs) ? "likely" : misses(boundMs, upperMs) ? "possible" : null,
    effectsInFlight: effects.length,
    beyondHistory: usual.length < running.length,
  };
}

/** One forecast for several agents, in which the slowest sets the time. Null if any of them has no data. */
export function combineForecasts(forecasts: (Forecast | null)[], targetMs: number): Forecast | null {
  const known = forecasts.filter((forecast) => forecast !== null);
  if (known.length < forecasts.length) return null;
  const worst = known.find(({ overrun }) => overrun === "likely") ?? known.find(({ overrun }) => overrun !== null);
  const budgets = known.map(({ budgetMs }) => budgetMs);
  return {
    expectedMs: Math.max(0, ...known.map(({ expectedMs }) => expectedMs)),
    upperMs: Math.max(0, ...known.map(({ upperMs }) => upperMs)),
    budgetMs: worst?.budgetMs ?? (known.length > 0 ? Math.max(...budgets) : targetMs),
    overrun: worst?.overrun ?? null,
    effectsInFlight: known.reduce((sum, { effectsInFlight }) => sum + effectsInFlight, 0),
    beyondHistory: known.some(({ beyondHistory }) => beyondHistory),
  };
}
