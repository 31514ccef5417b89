"use client";

import { clsx } from "clsx";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { BurnFigure, PhaseFigures } from "@/components/engine/status/budget-burn";
import { DoubtList } from "@/components/engine/status/doubt-list";
import { RunLink } from "@/components/engine/status/run-link";
import { Card } from "@/components/shared/ui/section";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { useProject } from "@/lib/client/shared/navigation";
import { useViewer } from "@/lib/client/shared/viewer";
import type { HoldProgress } from "@/lib/contract/engine/dashboard";
import { describeAttachedShare, describeCalledOff } from "@/lib/domain/engine/views/attached-words";
import { describeEarlierDeadline, describeOverrun, timingOfProgress } from "@/lib/domain/engine/views/hold-time";
import {
  announceProgress,
  describeCounted,
  describeProgress,
  explainEffectHold,
} from "@/lib/domain/engine/views/hold-words";
import { formatDuration, plural } from "@/lib/domain/shared/format";
import { LaneDetail } from "./lane-detail";

function explain({ hold, unacknowledged }: HoldProgress, where: string | undefined): string {
  const { counts, releasedAt, releasedBy, runsPerSecond, inDoubt } = hold;
  const neverStopped = describeCalledOff(hold.calledOff);
  if (releasedAt !== null) {
    const heldMs = Date.parse(releasedAt) - Date.parse(hold.createdAt);
    return `Released by ${releasedBy?.name} after ${formatDuration(heldMs)}. ${neverStopped ?? ""}`.trim();
  }
  const isFullyPaused = counts.total > 0 && counts.paused === counts.total && inDoubt === 0;
  const ofWorkers = counts.attached > 0 ? "the checkpoints of workers' runs" : "their checkpoints";
  const stored = counts.attached === counts.total ? "" : `, and ${ofWorkers} are stored`;
  const sentences = [
    explainEffectHold(hold),
    unacknowledged > 0 && `${plural(unacknowledged, "run has", "runs have")} not acknowledged the pause.`,
    counts.pausing > unacknowledged &&
      `${plural(counts.pausing - unacknowledged, "run is", "runs are")} still stopping.`,
    counts.blocked > 0 && `${plural(counts.blocked, "run has stopped but is", "runs have stopped but are")} blocked.`,
    inDoubt > 0 && counts.blocked + counts.finished > 0 && "A run that is blocked or has ended can be in doubt too.",
    (counts.pausing > 0 || inDoubt > 0) && "Held runs can start no new effect.",
    isFullyPaused && `No held run${where ? ` in ${where}` : ""} has an effect in flight${stored}.`,
    describeAttachedShare(counts.attached, counts.total),
    counts.finished > 0 && `${plural(counts.finished, "run")} finished while this hold stood.`,
    counts.released > 0 &&
      `${plural(counts.released, "run was", "runs were")} released from this hold and may be running.`,
    neverStopped,
    runsPerSecond !== null && `Runs are being released at a rate of ${runsPerSecond} a second.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** The top of a hold's page: how many runs have stopped, and how much of its budget the worst run has used. */
export function HoldHeadline({ progress }: { progress: HoldProgress }) {
  const { hold, whole = hold } = progress;
  const viewer = useViewer();
  const isStale = useIsStale() && hold.releasedAt === null;
  const project = useProject();
  const where = progress.whole && project;
  const lastSeenAt = isStale ? Date.parse(progress.asOf) : undefined;
  const straggler = progress.lanes.find(({ run }) => run.status === "pausing");
  const burn = timingOfProgress(progress);
  const overrun = describeOverrun(hold, hold.criticalRun, hold.overBudget);
  const earlierDeadline = describeEarlierDeadline(hold, hold.criticalRun);
  return (
    <Card role="region" aria-label="Progress" className="flex flex-col justify-between gap-5 p-4 md:p-5">
      <div>
        <div
          className={clsx(
            "flex flex-wrap items-baseline justify-between gap-x-6 tracking-tight max-sm:gap-x-3",
            where ? "text-lg" : "text-2xl md:text-3xl",
          )}
        >
          <h2 className={clsx("wrap-anywhere font-semibold", isStale && "text-ink-faint")}>
            {describeProgress(hold, isStale, where)}
          </h2>
          <p className="text-ink-faint max-sm:text-base">
            <BurnFigure pause={burn} at={lastSeenAt} />
          </p>
        </div>
        {overrun && <p className="wrap-anywhere mt-1 font-medium text-bad">{overrun}</p>}
        {earlierDeadline && <p className="wrap-anywhere mt-1 text-ink-soft">{earlierDeadline}</p>}
        <p className="mt-1 min-h-5 text-ink-soft">
          {isStale ? "This page is not live. Runs may have stopped or resumed since." : explain(progress, where)}
        </p>
        <DoubtList doubts={progress.doubts.first} total={progress.doubts.total} />
      </div>
      <p role="status" className="sr-only">
        {announceProgress(whole, isStale, describeCounted(whole, viewer))}
      </p>
      <PhaseFigures pause={burn} lastSeenAt={lastSeenAt} />
      {/* On a phone the list of runs starts off screen, so the first run still pausing is repeated here. */}
      {straggler && (
        <div className="wrap-anywhere border-t pt-3 text-ink-soft md:hidden">
          <RunLink run={straggler.run} className="text-ink" />{" "}
          {straggler.run.session && <AttachedMark via={straggler.run.session.via} />}
          <div>
            <LaneDetail lane={straggler} holdId={hold.id} asOf={progress.asOf} />
          </div>
        </div>
      )}
    </Card>
  );
}
