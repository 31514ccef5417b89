"use client";

import { clsx } from "clsx";
import { Link } from "@/components/shared/ui/link";
import { Ago } from "@/components/shared/ui/time";
import { usageMeasures } from "@/lib/contract/engine/codes";
import type { UsageFigures, UsageReport } from "@/lib/contract/engine/usage";
import { describeUnpriced, formatMeasure, measureNames } from "@/lib/domain/engine/usage/words";
import { MinuteBars } from "./minute-bars";

interface UsageTilesProps {
  figures: UsageFigures & Pick<UsageReport, "behindSince">;
  /** What the figures are of, for a screen reader. */
  of: string;
  /** Which figure is the large one, as the heading above must say. The other stands below the chart. */
  lead: "total" | "lastHour";
}

const spanWords = { total: "in all", lastHour: "in the last hour" };

/** The five measures, each with its chart of the last hour. */
export function UsageTiles({ figures, of, lead }: UsageTilesProps) {
  const other = lead === "total" ? "lastHour" : "total";
  const unpriced = describeUnpriced(figures.total);
  return (
    <div className="flex flex-col gap-2">
      <dl className="grid grid-cols-3 gap-x-4 gap-y-3 sm:grid-cols-5 lg:gap-x-6">
        {usageMeasures.map((measure) => (
          <div key={measure} className="min-w-0">
            <dt className="text-ink-faint text-xs">{measureNames[measure]}</dt>
            <dd className="flex flex-col gap-1">
              <span
                className={clsx(
                  "font-semibold text-base",
                  measure === "costUsd" && figures[lead].unpriced > 0 && "text-warn",
                )}
              >
                {formatMeasure(figures[lead], measure)}
              </span>
              <MinuteBars measure={measure} amounts={figures.minutes[measure]} of={of} />
              <span className="text-ink-faint text-xs">
                {formatMeasure(figures[other], measure)} {spanWords[other]}
              </span>
            </dd>
          </div>
        ))}
      </dl>
      {unpriced && (
        <p className="text-warn text-xs">
          {unpriced}{" "}
          <Link href="/usage#prices" className="underline underline-offset-2">
            See the prices
          </Link>
        </p>
      )}
      <BehindNote since={figures.behindSince} />
    </div>
  );
}

function BehindNote({ since }: { since: string | null }) {
  if (!since) return null;
  return (
    <p className="text-warn text-xs">
      The server is still counting, and has come as far as <Ago at={since} />. What was used after that is missing here.
    </p>
  );
}
