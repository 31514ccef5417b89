"use client";

import { statusLooks } from "@/components/engine/status/status-badge";
import { Badge } from "@/components/shared/ui/badge";
import { Link } from "@/components/shared/ui/link";
import { useIsStale } from "@/lib/client/shared/live/provider";
import type { AgentView } from "@/lib/contract/engine/fleet";
import { withParams } from "@/lib/contract/request";
import { isOnlyAttached, needsWorker } from "@/lib/domain/engine/views/dashboard";
import { formatCount, plural } from "@/lib/domain/shared/format";
import { isFinished, runStatuses } from "@/sdk/src/protocol";

interface RunCountsProps {
  agent: string;
  counts: AgentView["runs"];
  pausedInDoubt?: number;
  repeating?: number;
}

/** An agent's runs counted by status. Each count links to the list of those runs. */
export function RunCounts({ agent, counts, pausedInDoubt = 0, repeating = 0 }: RunCountsProps) {
  const isStale = useIsStale();
  const statuses = runStatuses.filter((status) => counts[status]);
  if (statuses.length === 0) return <span className="text-ink-faint">None</span>;
  return (
    <span className="flex flex-wrap gap-x-1">
      {statuses.map((status) => {
        const { tone, Icon } = statusLooks[status];
        const isPast = isStale && !isFinished(status);
        const isInDoubt = status === "paused" && pausedInDoubt > 0;
        const isRepeating = status === "running" && repeating > 0;
        return (
          <Link
            key={status}
            href={withParams("/", { agent, status })}
            className="flex h-6 items-center rounded hover:opacity-80"
          >
            <Badge tone={isPast ? "neutral" : isInDoubt || isRepeating ? "warn" : tone}>
              <Icon aria-hidden />
              {formatCount(counts[status] ?? 0)} {isPast && "last seen "}
              {status}
              {isInDoubt && ` (${formatCount(pausedInDoubt)} in doubt)`}
              {isRepeating && ` (${formatCount(repeating)} repeating)`}
            </Badge>
          </Link>
        );
      })}
    </span>
  );
}

/** The versions and builds that connected workers run. */
export function Connected({ agent }: { agent: AgentView }) {
  const { connected, runs, attachedRuns } = agent;
  if (connected.length === 0) {
    if (needsWorker(runs, attachedRuns)) return <span className="font-medium text-warn">No worker</span>;
    return <span className="text-ink-faint">{isOnlyAttached(agent) ? "Needs no worker" : "No worker"}</span>;
  }
  return connected.map(({ version, build, workers }) => (
    <span key={`${version} ${build}`} className="wrap-anywhere block">
      v{version} {build && <span className="font-mono text-ink-soft text-xs">{build} </span>}
      <span className="whitespace-nowrap text-ink-faint">on {plural(workers, "worker")}</span>
    </span>
  ));
}
