"use client";

import { clsx } from "clsx";
import { toneSolid } from "@/components/shared/ui/tone";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { StatusCounts } from "@/lib/contract/engine/runs";
import { totalCount, unfinishedStatuses } from "@/lib/domain/engine/views/dashboard";
import { formatCount } from "@/lib/domain/shared/format";
import { statusLooks } from "./status-badge";

interface CountsLineProps {
  counts: StatusCounts;
  /** How many of the paused runs are in doubt. */
  inDoubt?: number;
  /** How many of the paused runs are attached, and so have only their tools stopped. */
  attached?: number;
  /** How many of the running runs are repeating themselves. */
  repeating?: number;
  className?: string;
}

/** "7 running, 2 paused", on one line. */
export function CountsLine({ counts, inDoubt = 0, attached = 0, repeating = 0, className }: CountsLineProps) {
  const isStale = useIsStale();
  return (
    <p className={clsx("min-w-0 space-x-3 truncate text-ink-soft", className)}>
      {isStale && "State not known now"}
      {!isStale && totalCount(counts) === 0 && "No active runs"}
      {unfinishedStatuses
        .filter((status) => counts[status] && !isStale)
        .map((status) => (
          <span key={status}>
            <span
              className={clsx(
                "mr-1.5 mb-px inline-block size-1.5 rounded-full",
                toneSolid[status === "running" && repeating > 0 ? "warn" : statusLooks[status].tone],
              )}
            />
            {formatCount(counts[status] ?? 0)} {status}{" "}
            {status === "running" && repeating > 0 && (
              <span className="text-warn">({formatCount(repeating)} repeating) </span>
            )}
            {status === "paused" && inDoubt > 0 && (
              <span className="text-warn">({formatCount(inDoubt)} in doubt) </span>
            )}
            {status === "paused" && attached > 0 && `(${formatCount(attached)} attached) `}
          </span>
        ))}
    </p>
  );
}
