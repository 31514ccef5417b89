import { z } from "zod";
import { MAX_DRY_RESUME_SAMPLE, MAX_LIVE_SAMPLE } from "@/lib/domain/assurance/drills/create";
import { type DrillKind, type DrillOptions, drillKinds } from "@/lib/domain/assurance/drills/types";
import { ServiceError } from "@/lib/services/shared/errors";
import { text } from "@/lib/services/shared/fields";

export const drillKind = z.enum(drillKinds);

export const optionFields = {
  sampleSize: z.int().min(1).max(MAX_DRY_RESUME_SAMPLE).optional(),
  holdMs: z.int().min(0).max(600_000).optional(),
  outlastLeases: z.boolean().optional(),
  excludeLabels: z
    .array(z.strictObject({ name: text(100).min(1), value: text(200) }))
    .max(32)
    .optional(),
};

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
