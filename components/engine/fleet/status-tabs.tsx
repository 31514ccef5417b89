"use client";

import { clsx } from "clsx";
import { statusLooks } from "@/components/engine/status/status-badge";
import { toneText } from "@/components/shared/ui/tone";
import type { StatusFilter } from "@/lib/client/engine/fleet-filters";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { StatusCounts } from "@/lib/contract/engine/runs";
import { MOST_COUNTED, unfinishedStatuses } from "@/lib/domain/engine/views/dashboard";
import { formatCount } from "@/lib/domain/shared/format";
import { isFinished, type RunStatus, runStatuses } from "@/sdk/src/protocol";

const tabs: { filter: StatusFilter; label: string; statuses: readonly RunStatus[] }[] = [
  { filter: "active", label: "Active", statuses: unfinishedStatuses },
  ...runStatuses.map((status) => ({ filter: status, label: statusLooks[status].label, statuses: [status] })),
  { filter: "all", label: "All", statuses: runStatuses },
];

interface StatusTabsProps {
  current: StatusFilter;
  counts: StatusCounts | undefined;
  pausedInDoubt: number;
  pausedAttached: number;
}

export function StatusTabs({ current, counts, pausedInDoubt, pausedAttached }: StatusTabsProps) {
  const [, setParams] = useUrlParams();
  const isStale = useIsStale();
  return (
    <fieldset
      className="flex min-w-0 overflow-x-auto px-1.5 shadow-[inset_0_-1px_var(--color-line)]"
      aria-label="State"
    >
      {tabs.map(({ filter, label, statuses }) => {
        const count = statuses.reduce((sum, status) => sum + (counts?.[status] ?? 0), 0);
        const isCut = statuses.some((status) => isFinished(status) && (counts?.[status] ?? 0) > MOST_COUNTED);
        const tone = filter === "active" || filter === "all" ? "neutral" : statusLooks[filter].tone;
        return (
          <button
            key={filter}
            type="button"
            aria-pressed={filter === current}
            onClick={() => setParams({ status: filter === "active" ? null : filter, cursor: null })}
            className="mx-2.5 flex h-10 shrink-0 items-center gap-1.5 border-transparent border-y-2 font-medium text-ink-faint -outline-offset-2 hover:text-ink aria-pressed:border-b-ink aria-pressed:text-ink"
          >
            {label}{" "}
            {counts && (
              <span className={clsx("text-xs", count > 0 && !isStale ? toneText[tone] : "font-normal text-ink-faint")}>
                {isStale ? "?" : isCut ? `${formatCount(MOST_COUNTED)}+` : formatCount(count)}
              </span>
            )}
            {counts && filter === "paused" && pausedInDoubt > 0 && !isStale && (
              <span className="text-warn text-xs">({formatCount(pausedInDoubt)} in doubt)</span>
            )}
            {counts && filter === "paused" && pausedAttached > 0 && !isStale && (
              <span className="font-normal text-xs">({formatCount(pausedAttached)} attached)</span>
            )}
          </button>
        );
      })}
    </fieldset>
  );
}
