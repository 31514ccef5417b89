"use client";

import { Zap } from "lucide-react";
import { Elapsed } from "@/components/shared/ui/time";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { describeWaitingRepeats } from "@/lib/domain/engine/views/attached-words";
import { plural } from "@/lib/domain/shared/format";
import { describeError, isFinished, type RunSummary } from "@/sdk/src/protocol";

const waits = {
  sleep: "Sleeping",
  message: "Waiting for a message",
  child: "Waiting for a child",
  retry: "Waiting to retry",
};

function problemOf(run: RunSummary): string | null | undefined {
  if (run.status === "failed") return describeError(run.error);
  return run.blockers[0]?.message ?? run.overdue?.cause ?? run.saveError;
}

function describeIdle(run: RunSummary): string | null {
  if (isFinished(run.status)) return null;
  if (run.heldEffects > 0) return `${plural(run.heldEffects, "effect")} held at the gate`;
  if (run.heldByDrill) return "Held only by a drill";
  if (run.status === "queued") return "Waiting for a worker";
  return run.waitingFor && run.holdIds.length === 0 ? waits[run.waitingFor] : "Nothing in flight";
}

/** What is wrong with a run, or else what it has in flight. */
export function RunActivity({ run }: { run: RunSummary }) {
  const problem = problemOf(run);
  const [first, ...others] = run.inFlight;
  if (useIsStale() && !isFinished(run.status)) return <p className="truncate text-ink-faint">Not known now</p>;
  if (problem) {
    return (
      <p className="wrap-anywhere line-clamp-2 text-bad text-xs" title={problem}>
        {problem}
      </p>
    );
  }
  if (run.pause?.phase === "signal") return <p className="truncate text-warn">Pause not acknowledged</p>;
  const warning = describeWaitingRepeats(run) ?? (first ? undefined : run.doubts?.[0]?.message);
  if (warning) {
    return (
      <p className="wrap-anywhere line-clamp-2 text-warn text-xs" title={warning}>
        {warning}
      </p>
    );
  }
  if (!first) return <p className="line-clamp-2 text-ink-faint leading-tight">{describeIdle(run)}</p>;
  return (
    <>
      <p className="flex min-w-0 items-center gap-1 text-ink">
        {first.kind === "effect" && <Zap aria-hidden className="size-3 shrink-0" />}
        <span className="truncate" title={first.label ?? first.key}>
          {first.label ?? first.key}
        </span>
      </p>
      <p className="shrink-0 truncate text-ink-faint text-xs">
        {first.kind} · <Elapsed since={first.startedAt} />
        {others.length > 0 && ` · ${others.length} more`}
      </p>
    </>
  );
}
