"use client";

import { statusLooks } from "@/components/engine/status/status-badge";
import { Badge } from "@/components/shared/ui/badge";
import { Link } from "@/components/shared/ui/link";
import { withParams } from "@/lib/client/shared/api";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { AgentView } from "@/lib/domain/engine/views/fleet";
import { formatCount } from "@/lib/domain/shared/format";
import { isFinished, runStatuses } from "@/sdk/src/protocol";

interface RunCountsProps {
  agent: string;
  counts: AgentView["runs"];
  pausedInDoubt?: number;
}

/** Each count leads to those runs. */
export function RunCounts({ agent, counts, pausedInDoubt = 0 }: RunCountsProps) {
  const isStale = useIsStale();
  const statuses = runStatuses.filter((status) => counts[status]);
  if (statuses.length === 0) return <span className="text-ink-faint">None</span>;
  return (
    <span className="flex flex-wrap gap-x-1">
      {statuses.map((status) => {
        const { tone, Icon } = statusLooks[status];
        const isPast = isStale && !isFinished(status);
        const isInDoubt = status === "paused" && pausedInDoubt > 0;
        return (
          <Link
            key={status}
            href={withParams("/", { agent, status })}
            className="flex h-6 items-center rounded hover:opacity-80"
          >
            <Badge tone={isPast ? "neutral" : isInDoubt ? "warn" : tone}>
              <Icon aria-hidden />
              {formatCount(counts[status] ?? 0)} {isPast && "last seen "}
              {status}
              {isInDoubt && ` (${formatCount(pausedInDoubt)} in doubt)`}
            </Badge>
          </Link>
        );
      })}
    </span>
  );
}
