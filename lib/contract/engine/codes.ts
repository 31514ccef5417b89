/**
 * Why Pausepoint itself was not answering.
 *
 * - `stall`: a server was frozen or overloaded, or its database did not answer in time.
 * - `down`: no server was running.
 * - `replica`: one of several servers went silent, and its workers had to find another.
 */
export const outageCauses = ["stall", "down", "replica"] as const;
export type OutageCause = (typeof outageCauses)[number];

export const sessionLimits = {
  defaultTimeoutMs: 60_000,
  defaultIdleMs: 600_000,
  waitMs: 600_000,
  /** An attached run keeps this many held effects, and this many rejections that it has not heard of. */
  heldEffects: 100,
  /** Once its gate has opened, a held effect that nobody asks for again is dropped after this long. */
  heldGraceMs: 60_000,
  openEffects: 1000,
} as const;

/** What a rule can count. Each is the name of the field of `when` that has its limit. */
export const measures = ["repeats", "tokens", "costUsd", "effects", "failures"] as const;
export type Measure = (typeof measures)[number];

export const ruleLimits = {
  perProject: 200,
  exemptions: 100,
  /** The highest limit on a count or on a cost. */
  count: 1_000_000_000,
  shortestWindowMs: 1000,
  longestWindowMs: 31 * 86_400_000,
} as const;

/** Every batch checks whether any price has changed. */
export const MAX_PRICES = 500;

/** A run that does nothing on record for this long before a tool call is taken to have waited, as on a timer of its own. */
export const POLLING_AFTER_MS = 1000;

/** `call` is a call that is not a model's, such as a search. */
export const toolKinds = ["effect", "call", "model"] as const;
export type ToolKind = (typeof toolKinds)[number];

export const usageMeasures = ["tokens", "costUsd", "calls", "effects", "errors"] as const;
export type UsageMeasure = (typeof usageMeasures)[number];

export const runSorts = ["newest", "spend", "rate"] as const;
export type RunSort = (typeof runSorts)[number];
