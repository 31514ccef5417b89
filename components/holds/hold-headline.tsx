"use client";

import { clsx } from "clsx";
import { BudgetBurn, BurnFigure } from "@/components/status/budget-burn";
import { Card } from "@/components/ui/section";
import { formatCount, formatDuration, plural } from "@/lib/client/format";
import { describeProgress } from "@/lib/client/hold-words";
import { useIsStale } from "@/lib/client/live/provider";
import type { HoldProgress } from "@/lib/domain/dashboard-views";

function explain({ hold, unacknowledged }: HoldProgress): string {
  const { counts, releasedAt, releasedBy, runsPerSecond } = hold;
  if (releasedAt !== null) {
    const heldMs = Date.parse(releasedAt) - Date.parse(hold.createdAt);
    return `Released by ${releasedBy?.name} after ${formatDuration(heldMs)}.`;
  }
  const isQuiet = counts.total > 0 && counts.paused === counts.total;
  const sentences = [
    unacknowledged > 0 && `${plural(unacknowledged, "run")} not acknowledged.`,
    counts.pausing > unacknowledged && `${formatCount(counts.pausing - unacknowledged)} still stopping.`,
    counts.blocked > 0 && `${formatCount(counts.blocked)} stopped but blocked.`,
    counts.pausing > 0 && "No new effect can start.",
    isQuiet && "Nothing is in flight, and every checkpoint is stored.",
    counts.finished > 0 && `${formatCount(counts.finished)} ended under it.`,
    counts.released > 0 && `${formatCount(counts.released)} already released.`,
    runsPerSecond !== null && `Releasing ${runsPerSecond} a second.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** The answer first: how many have stopped, and how much of the budget the slowest has used. */
export function HoldHeadline({ progress }: { progress: HoldProgress }) {
  const { hold, signalledAt, drainedAt } = progress;
  const isStale = useIsStale() && hold.releasedAt === null;
  const slowest = {
    budget: hold.budget,
    requestedAt: hold.createdAt,
    signalledAt,
    drainedAt,
    stoppedAt: hold.stoppedAt,
  };
  return (
    <Card className="flex flex-col justify-between gap-5 p-4 md:p-5">
      <div>
        <div className="flex flex-wrap items-baseline justify-between gap-x-6 text-2xl tracking-tight md:text-3xl">
          <h2 aria-live="polite" aria-atomic className={clsx("font-semibold", isStale && "text-ink-faint")}>
            {describeProgress(hold, isStale)}
          </h2>
          <p className="text-ink-faint">
            <BurnFigure pause={slowest} />
          </p>
        </div>
        <p className="mt-1 min-h-5 text-ink-soft">
          {isStale ? "This page is not live. Runs may have stopped or resumed since." : explain(progress)}
        </p>
      </div>
      <BudgetBurn pause={slowest} />
    </Card>
  );
}
