"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Repeat } from "lucide-react";
import { MinuteBars } from "@/components/engine/usage/minute-bars";
import { usualMeasure } from "@/components/engine/usage/usage-table";
import { Link } from "@/components/shared/ui/link";
import { REPEATING_RUNS_PATH } from "@/lib/client/engine/fleet-filters";
import { overviewQuery } from "@/lib/client/engine/queries";
import { usageQuery } from "@/lib/client/engine/usage-queries";
import { describeInBrief, describeRepeatingRuns, STILL_COUNTING } from "@/lib/domain/engine/usage/words";

/** It keeps its height whatever it has to say, so that the runs below it do not move. */
export function UsageLine() {
  const { data: report } = useQuery(usageQuery({}));
  const repeating = useQuery(overviewQuery).data?.repeatingRuns ?? 0;
  const measure = report && usualMeasure(report);
  return (
    <section aria-label="Usage" className="flex h-6 items-center gap-3 whitespace-nowrap text-ink-soft">
      {repeating > 0 && (
        <Link
          href={REPEATING_RUNS_PATH}
          className="flex shrink-0 items-center gap-1.5 font-medium text-warn underline underline-offset-2"
        >
          <Repeat aria-hidden className="size-3.5" />
          {describeRepeatingRuns(repeating)}
        </Link>
      )}
      {report && measure && (
        <>
          <Link
            href="/usage"
            className={clsx(
              "min-w-0 truncate underline-offset-2 hover:underline sm:ml-auto",
              repeating > 0 && "max-sm:hidden",
            )}
          >
            <span className="text-ink-faint">Last hour:</span>{" "}
            {report.behindSince ? STILL_COUNTING : describeInBrief(report.lastHour)}
          </Link>
          <div className="w-44 shrink-0 max-md:hidden">
            <MinuteBars measure={measure} amounts={report.minutes[measure]} of="all agents" height="h-6" />
          </div>
        </>
      )}
    </section>
  );
}
