import type { DrillRecord, DrillStage, StageEntry } from "./types";

export function nameOfStage({ stage, variant }: StageEntry): DrillStage {
  return variant ?? stage;
}

/** The last that it entered. */
export function stageOf({ stages }: Pick<DrillRecord, "stages">): { stage?: DrillStage; at: number } {
  const entry = stages.at(-1);
  return entry ? { stage: nameOfStage(entry), at: entry.at } : { at: 0 };
}

export function hasBegun({ stages }: Pick<DrillRecord, "stages">): boolean {
  return stages.some(({ stage }) => stage !== "starting");
}

export function entering({ stages }: DrillRecord, stage: DrillStage, at: number): Pick<DrillRecord, "stages"> {
  if (stage === "waiting") return { stages: [...stages, { stage: "starting", variant: stage, at }] };
  if (stage === "draining") return { stages: [...stages, { stage: "pausing", variant: stage, at }] };
  return { stages: [...stages, { stage, at }] };
}
