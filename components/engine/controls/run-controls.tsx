"use client";

import { isFinished, type RunSummary } from "@/sdk/src/protocol";
import { KillButton } from "./kill-button";
import { PauseButton } from "./pause-button";
import { ResumeButton } from "./resume-button";

/** Pause, Resume and Kill, for one run or a selection. Each keeps its place, so that none slides under a press. */
export function RunControls({ runs, stay }: { runs: RunSummary[]; stay?: boolean }) {
  const unfinished = runs.filter((run) => !isFinished(run.status));
  const finished = runs.length === 1 ? "This run has finished." : "These runs have finished.";
  return (
    <div className="flex items-center gap-2">
      <PauseButton
        scope={{ runIds: unfinished.map((run) => run.id) }}
        stay={stay}
        variant={unfinished.some((run) => run.holdIds.length === 0 || run.heldByDrill) ? "primary" : "secondary"}
        disabledReason={unfinished.length === 0 ? finished : undefined}
      />
      <ResumeButton runs={runs} />
      <span aria-hidden className="mx-1 h-5 border-l" />
      <KillButton runs={runs} />
    </div>
  );
}
