import { inspect, isDeepStrictEqual } from "node:util";
import type { SeenEffect, Trial } from "./trial.ts";

export interface Finding {
  code: string;
  /** Completes "After a pause …, ". */
  message: string;
}

/** Finds the problems that show without comparing the trial with another. */
export function examine({ problem, repeated: [repeated], untrackedWrites: [write] }: Trial): Finding | undefined {
  if (problem) return problem;
  if (repeated) {
    const message = `the effect "${repeated.key}" was done twice: its reconcile said that it had not happened`;
    return { code: "effects_differ", message };
  }
  if (write) return { code: "untracked_write", message: `it sent ${write} outside any operation (see ignoreHosts)` };
  return undefined;
}

/** How a trial differs from the undisturbed run. */
export function compare(expected: Trial, actual: Trial): Finding | undefined {
  const missing = withoutMatches(expected.effects, actual.effects);
  const extra = withoutMatches(actual.effects, expected.effects);
  if (missing.length + extra.length > 0) return differs("effects_differ", "the effects differ", missing, extra);
  if (!isDeepStrictEqual(expected.result, actual.result)) {
    return differs("result_differs", "the result differs", expected.result, actual.result);
  }
  if (!isDeepStrictEqual(expected.probed, actual.probed)) {
    return differs("probe_differs", "the probe sees something else", expected.probed, actual.probed);
  }
  return undefined;
}

/**
 * Finds a call whose key changed on replay. That does not block the run, so the only sign is a step with more
 * operations than it had in any undisturbed run.
 */
export function findChangedKey(undisturbed: Trial[], actual: Trial): Finding | undefined {
  for (const [step, keys] of actual.keys) {
    const expected = undisturbed.map((trial) => trial.keys.get(step));
    if (expected.every((known) => known && known.length < keys.length)) {
      return differs("keys_differ", "a step used a key that it had not used before", expected[0], keys);
    }
  }
  return undefined;
}

/**
 * Finds chunks that were lost or repeated. Only their number is compared, because a call that is done again may rightly
 * emit other ids and times, and parallel branches may emit in another order.
 */
export function findChangedChunks(undisturbed: [Trial, Trial], { chunks }: Trial): Finding | undefined {
  const [{ chunks: expected }, { chunks: again }] = undisturbed;
  if (expected.length !== again.length || expected.length === chunks.length) return undefined;
  return differs("chunks_differ", "its reader is left with another number of chunks", expected, chunks);
}

/**
 * The `effects` that have no counterpart in `others`. Keys are not compared, because they may rightly come from a
 * journalled result, such as a model's tool-call ids.
 */
function withoutMatches(effects: SeenEffect[], others: SeenEffect[]): SeenEffect[] {
  const unmatched = [...others];
  return effects.filter((effect) => {
    const index = unmatched.findIndex((other) => isDeepStrictEqual({ ...other, key: "" }, { ...effect, key: "" }));
    if (index !== -1) unmatched.splice(index, 1);
    return index === -1;
  });
}

function differs(code: string, what: string, expected: unknown, actual: unknown): Finding {
  const show = (value: unknown) => inspect(value, { depth: 6, breakLength: 120 });
  return { code, message: `${what}.\n  expected: ${show(expected)}\n  but got:  ${show(actual)}` };
}
