import type { Measure } from "@/lib/contract/engine/codes";
import type { RuleCondition } from "@/sdk/src/protocol";

/** A rule's `when`, in one shape for every measure. */
export interface Limit {
  measure: Measure;
  limit: number;
  /** Set for a limit that the whole scope shares. */
  windowMs?: number | undefined;
  /** The only effect that it counts. */
  effect?: string | undefined;
  except?: string[] | undefined;
}

export function limitOf(when: RuleCondition): Limit {
  if ("repeats" in when) return { measure: "repeats", limit: when.repeats, except: when.except };
  if ("failures" in when) return { measure: "failures", limit: when.failures };
  const { windowMs } = when;
  if ("tokens" in when) return { measure: "tokens", limit: when.tokens, windowMs };
  if ("costUsd" in when) return { measure: "costUsd", limit: when.costUsd, windowMs };
  return { measure: "effects", limit: when.effects, windowMs, effect: when.name };
}

/** `effects: 10` lets ten land, and trips on the eleventh. Every other limit trips on being reached. */
export function isBreach(measure: Measure, value: number, limit: number): boolean {
  return measure === "effects" ? value > limit : value >= limit;
}

/** A streak belongs to one run. A total includes the run's descendants. */
export function isStreak(measure: Measure): measure is "repeats" | "failures" {
  return measure === "repeats" || measure === "failures";
}
