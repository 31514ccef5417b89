"use client";

import { BudgetBurn, BurnFigure } from "@/components/status/budget-burn";
import { Fact, Facts } from "@/components/ui/facts";
import { Card } from "@/components/ui/section";
import { Duration, Elapsed } from "@/components/ui/time";
import type { HoldReport } from "@/lib/domain/review/report";
import { describeEffects, describeResume, describeRuns, describeWorkLost } from "@/lib/domain/review/words";

export function Figures({ report: { hold, figures } }: { report: HoldReport }) {
  const slowest = { ...figures, requestedAt: hold.createdAt };
  return (
    <Card role="region" aria-label="Figures" className="flex break-inside-avoid flex-col gap-4 p-4 md:p-5">
      <h2 className="font-semibold text-2xl tracking-tight">
        {figures.stoppedAt ? "Stopped in " : "Still pausing: "}
        <BurnFigure pause={slowest} />
      </h2>
      <BudgetBurn pause={slowest} />
      <Facts className="border-t pt-4 max-sm:grid-cols-2! xl:flex xl:justify-between">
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
