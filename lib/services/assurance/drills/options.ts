import { type DrillKind, MAX_LIVE_SAMPLE } from "@/lib/contract/assurance/codes";
import type { DrillOptions } from "@/lib/contract/assurance/drills";
import { ServiceError } from "@/lib/services/shared/errors";

/** An option that the kind would ignore is refused, so that nobody relies on it. */
export function requireFittingOptions(kind: DrillKind, options: DrillOptions): void {
  const refuse = (message: string): never => {
    throw new ServiceError("invalid_input", message);
  };
  if (kind === "live" && options.sampleSize > MAX_LIVE_SAMPLE)
    refuse(`sampleSize: a live drill takes ${MAX_LIVE_SAMPLE} runs at most`);
  if (kind === "synthetic" && options.sampleSize !== 1) refuse("sampleSize: a synthetic drill starts one run");
  if (kind !== "synthetic" && options.outlastLeases) refuse("outlastLeases: only a synthetic drill can do this");
  if (kind !== "live" && options.excludeLabels.length > 0) refuse("excludeLabels: only a live drill leaves out runs");
  if (kind === "restore" && options.holdMs > 0) refuse("holdMs: a dry resume pauses nothing");
}
