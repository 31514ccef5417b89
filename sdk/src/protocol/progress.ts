import type { SettledOperation } from "./types.generated.ts";

/**
 * Whether this outcome sets a function agent's count of failures back to 0. A call is no progress, because a retry may
 * forget it, and would then never run out of attempts.
 */
export function isProgress({ kind, outcome }: Pick<SettledOperation, "kind" | "outcome">): boolean {
  return kind !== "call" && "value" in outcome;
}
