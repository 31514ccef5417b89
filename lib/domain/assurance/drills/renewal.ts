/** Which schedules keep an agent's proof from lapsing. Trust, the calendar and the list of schedules all ask here. */
import type { DrillKind } from "@/lib/contract/assurance/codes";

/** Why no drill of this kind can run until the agent's code changes. Null if one can. */
export function whyCannotRun(kind: DrillKind, hasDrillInput: boolean): string | null {
  return kind === "synthetic" && !hasDrillInput
    ? "The agent declares no drill input. Add drill: { input } to its definition, or use a live drill."
    : null;
}

/** A dry resume pauses nothing, so it proves nothing. */
export function canProve(kind: DrillKind, hasDrillInput: boolean): boolean {
  return kind !== "restore" && whyCannotRun(kind, hasDrillInput) === null;
}
