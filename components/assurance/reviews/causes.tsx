"use client";

import { clsx } from "clsx";
import { RunLink } from "@/components/engine/status/run-link";
import { Link } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { useTimeFormat } from "@/components/shared/ui/time";
import type { Comparison, HoldReport } from "@/lib/contract/assurance/report";
import { withParams } from "@/lib/contract/request";
import { describeComparison, describeSlowest, hadOnlyAttachedRuns } from "@/lib/domain/assurance/reviews/words";
import { formatDuration } from "@/lib/domain/shared/format";

function describeIdleness(figures: HoldReport["figures"]): string {
  if (figures.runs.total === 0) return "It found no runs";
  if (hadOnlyAttachedRuns(figures)) return "None of its runs had an open effect";
  return `No worker was executing any of its runs${figures.runs.attached > 0 ? ", and no effect was open" : ""}`;
}

/** The run and the effect that the hold waited longest for, and whether that time is usual for the agent. */
export function Causes({ report }: { report: HoldReport }) {
  const { slowest, comparisons, agents, figures } = report;
  return (
    <Section title="What took the longest" className="break-inside-avoid">
      {slowest ? (
        <p className="wrap-anywhere">
          <RunLink run={{ id: slowest.runId, agent: slowest.agent }} /> {describeSlowest(slowest, report)}
        </p>
      ) : (
        <p className="text-ink-soft">{describeIdleness(figures)}, so there was nothing to wait for.</p>
      )}
      {comparisons.length > 0 && (
        <ul aria-label="Compared with earlier pauses" className="mt-3 divide-y border-t">
          {comparisons.map((comparison) => (
            <Compared
              key={comparison.agent}
              comparison={comparison}
              overdue={agents.some(({ name, overdue }) => name === comparison.agent && overdue)}
            />
          ))}
        </ul>
      )}
    </Section>
  );
}

function Compared({ comparison, overdue }: { comparison: Comparison; overdue: boolean }) {
  const { agent, holds, totalMs } = comparison;
  const format = useTimeFormat();
  const tallest = Math.max(1, totalMs ?? 0, ...holds.map((hold) => hold.totalMs));
  const bar = (key: string, ms: number, title: string, colour: string) => (
    <div
      key={key}
      title={`${title}: ${formatDuration(ms)}`}
      className={clsx("min-h-0.5 w-1.5 rounded-t-xs", colour)}
      style={{ height: `${(ms / tallest) * 100}%` }}
    />
  );
  return (
    <li className="flex flex-wrap items-center justify-between gap-x-6 gap-y-1 py-2 last:pb-0">
      <p className="wrap-anywhere min-w-0 flex-1 basis-64 text-ink-soft">
        <Link
          href={withParams("/history", { agent })}
          className="block font-medium text-ink underline-offset-2 hover:underline"
        >
          {agent}
        </Link>
        {describeComparison(comparison)}
      </p>
      {holds.length > 0 && (
        <div aria-hidden className="flex h-9 items-end gap-0.5">
          {holds.map((hold) =>
            bar(hold.holdId, hold.totalMs, format(hold.at), hold.overdue ? "bg-bad-solid/40" : "bg-line-strong"),
          )}
          {totalMs !== null && bar("this", totalMs, "This hold", overdue ? "bg-bad-solid" : "bg-ink")}
        </div>
      )}
    </li>
  );
}
