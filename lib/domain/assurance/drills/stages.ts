import type { DrillStage } from "@/lib/contract/assurance/drills";
import type { DrillRecord, StageStart } from "./records";

export function nameOfStage({ stage, variant }: StageStart): DrillStage {
  return variant ?? stage;
}

/** The last stage that the drill entered, and when. */
export function currentStageOf({ stages }: Pick<DrillRecord, "stages">): { stage?: DrillStage; at: number } {
  const last = stages.at(-1);
  return last ? { stage: nameOfStage(last), at: last.at } : { at: 0 };
}

/** When the drill found something to test. Undefined until then. */
export function begunAtOf({ stages }: Pick<DrillRecord, "stages">): number | undefined {
  return stages.find(({ stage }) => stage !== "starting")?.at;
}

export function hasBegun(drill: Pick<DrillRecord, "stages">): boolean {
  return begunAtOf(drill) !== undefined;
}

/** The change that puts the drill in this stage. `StageStart` says why two of the stages are stored as variants. */
export function entering({ stages }: DrillRecord, stage: DrillStage, at: number): Pick<DrillRecord, "stages"> {
  if (stage === "waiting") return { stages: [...stages, { stage: "starting", variant: stage, at }] };
  if (stage === "draining") return { stages: [...stages, { stage: "pausing", variant: stage, at }] };
  return { stages: [...stages, { stage, at }] };
}
