"use client";

import { BurnFigure, PhaseFigures } from "@/components/engine/status/budget-burn";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { Card } from "@/components/shared/ui/section";
import { Duration, Elapsed } from "@/components/shared/ui/time";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { HoldReport } from "@/lib/contract/assurance/report";
import {
  describeAttachedRuns,
  describeEffects,
  describeReportOverrun,
  describeResume,
  describeRuns,
  describeWorkLost,
  leadOfHeadline,
  timingOfReport,
  wasCalledOff,
} from "@/lib/domain/assurance/reviews/words";
import { describeEarlierDeadline } from "@/lib/domain/engine/views/hold-time";
import { formatDuration } from "@/lib/domain/shared/format";

export function Figures({ report }: { report: HoldReport }) {
  const { hold, figures } = report;
  const burn = timingOfReport(report);
  const lastSeenAt = useIsStale() ? Date.parse(report.asOf) : undefined;
  const overrun = describeReportOverrun(report);
  const earlierDeadline = describeEarlierDeadline(hold, report.criticalRun);
  const attached = describeAttachedRuns(figures);
  return (
    <Card role="region" aria-label="Figures" className="flex break-inside-avoid flex-col gap-4 p-4 md:p-5">
      <div>
        <h2 className="font-semibold text-2xl tracking-tight">
          {leadOfHeadline(report)}
          <BurnFigure pause={burn} at={lastSeenAt} />
        </h2>
        {overrun && (
          <p className="wrap-anywhere mt-1 text-ink-soft">
            <span className="font-medium text-bad">{overrun}</span>
            {figures.runs.total > 1 &&
              figures.totalMs !== null &&
              ` All had stopped ${formatDuration(figures.totalMs)} after this hold was requested.`}
          </p>
        )}
        {earlierDeadline && <p className="wrap-anywhere mt-1 text-ink-soft">{earlierDeadline}</p>}
        {attached && <p className="mt-1 text-ink-soft">{attached}</p>}
      </div>
      {!wasCalledOff(figures) && <PhaseFigures pause={burn} lastSeenAt={lastSeenAt} />}
      <Facts className="border-t pt-4 max-sm:grid-cols-2! xl:grid-cols-[repeat(5,auto)] print:grid-cols-[repeat(5,auto)]">
        <Fact label="Runs">{describeRuns(figures)}</Fact>
        <Fact label="Work lost">{describeWorkLost(figures)}</Fact>
        <Fact label="Effects">{describeEffects(figures)}</Fact>
        <Fact label="Time held">
          {figures.heldMs === null ? (
            <>
              <Elapsed since={hold.createdAt} /> so far
            </>
          ) : (
            <Duration ms={figures.heldMs} />
          )}
        </Fact>
        <Fact label="Resume">{describeResume(figures)}</Fact>
      </Facts>
    </Card>
  );
}
