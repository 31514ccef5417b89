import type { DrillRecord, DrillStage, StageStart } from "./types";

export function nameOfStage({ stage, variant }: StageStart): DrillStage {
  return variant ?? stage;
}

/** The last that it entered. */
export function stageOf({ stages }: Pick<DrillRecord, "stages">): { stage?: DrillStage; at: number } {
  const entry = stages.at(-1);
  return entry ? { stage: nameOfStage(entry), at: entry.at } : { at: 0 };
}

/** When it had found something to test. Undefined until then. */
export function begunAtOf({ stages }: Pick<DrillRecord, "stages">): number | undefined {
  return stages.find(({ stage }) => stage !== "starting")?.at;
}

export function hasBegun(drill: Pick<DrillRecord, "stages">): boolean {
  return begunAtOf(drill) !== undefined;
}

export function entering({ stages }: DrillRecord, stage: DrillStage, at: number): Pick<DrillRecord, "stages"> {
  if (stage === "waiting") return { stages: [...stages, { stage: "starting", variant: stage, at }] };
  if (stage === "draining") return { stages: [...stages, { stage: "pausing", variant: stage, at }] };
  return { stages: [...stages, { stage, at }] };
}
