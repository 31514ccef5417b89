import { iso } from "@/lib/domain/views/time";
import type { Drill, DrillRecord } from "./types";

export function toDrill({ rounds, revision: _revision, tendedAt: _tendedAt, ...drill }: DrillRecord): Drill {
  return {
    ...drill,
    stage: drill.status === "running" ? (drill.stages.at(-1)?.stage ?? null) : null,
    stages: drill.stages.map(({ stage, at }) => ({ stage, at: iso(at) })),
    holdIds: rounds.map(({ holdId }) => holdId),
    dueAt: iso(drill.dueAt),
    createdAt: iso(drill.createdAt),
    finishedAt: iso(drill.finishedAt),
  };
}
