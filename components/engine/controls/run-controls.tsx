"use client";

import { useIsStale } from "@/lib/client/shared/live/provider";
import { describeAttachedShare } from "@/lib/domain/engine/views/attached-words";
import { type RunSituation, waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { isOffered } from "@/lib/domain/engine/ways/way";
import { isFinished } from "@/sdk/src/protocol";
import { KillButton } from "./kill-button";
import { PauseButton } from "./pause-button";
import { ResumeButton } from "./resume-button";

/** Pause, Resume and Kill, for one run or a selection. Each keeps its place, so that none slides under a press. */
export function RunControls({ runs, stay }: { runs: RunSituation[]; stay?: boolean }) {
  const unfinished = runs.filter((run) => !isFinished(run.status));
  // On a stale page the holds that it shows may be gone, so Pause is offered as if there were none.
  const isStale = useIsStale() && unfinished.length > 0;
  const ways = runs.map((run) => waysOfRun(run).pause);
  const whyNot = ways.length === 1 ? ways[0]?.why : "Each of these runs has finished, or has a hold of its own.";
  const areHeld = !isStale && unfinished.every((run) => run.holdIds.length > 0 && !run.heldByDrill && !run.advancing);
  const attached = unfinished.filter(({ session }) => session).length;
  const canPause = isStale || ways.some(isOffered);
  return (
    <div className="flex items-center gap-2">
      <PauseButton
        scope={{ runIds: unfinished.map((run) => run.id) }}
        stay={stay}
        variant={areHeld ? "secondary" : "primary"}
        hasStopped={!isStale && unfinished.every(({ status }) => status === "paused" || status === "blocked")}
        disabledReason={canPause ? undefined : whyNot}
        title={
          areHeld
            ? "Adds a hold that stays when the present ones are released."
            : describeAttachedShare(attached, unfinished.length)
        }
      >
        {areHeld && canPause ? "Keep paused" : "Pause"}
      </PauseButton>
      <ResumeButton runs={runs} />
      <span aria-hidden className="mx-1 h-5 border-l" />
      <KillButton runs={runs} />
    </div>
  );
}
