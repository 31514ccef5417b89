"use client";

import { clsx } from "clsx";
import { TriangleAlert } from "lucide-react";
import { memo } from "react";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { ResumeButton } from "@/components/engine/controls/resume-button";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { RunLink, runName } from "@/components/engine/status/run-link";
import { StatusBadge } from "@/components/engine/status/status-badge";
import { Checkbox } from "@/components/shared/ui/field";
import { Meter } from "@/components/shared/ui/meter";
import { RowHead, Td, Tr } from "@/components/shared/ui/table";
import { Elapsed } from "@/components/shared/ui/time";
import { useIsStale } from "@/lib/client/shared/live/provider";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { noUsage } from "@/lib/domain/engine/model/usage";
import {
  describeRate,
  describeRunSpend,
  describeUnpriced,
  describeWorkDone,
  formatLoop,
  RATE_HEADING,
} from "@/lib/domain/engine/usage/words";
import { wayInName } from "@/lib/domain/engine/views/attached-words";
import { effectsEnded } from "@/lib/domain/engine/views/session-counts";
import { formatAge, formatCount, formatDuration, noData, plural } from "@/lib/domain/shared/format";
import { pairsOf } from "@/lib/domain/shared/labels";
import { isFinished, type RunSummary } from "@/sdk/src/protocol";
import { RunActivity } from "./run-activity";

interface RunRowProps {
  run: RunSummary;
  isSelected: boolean;
  /** Shows what it has spent lately, and not in all. */
  showsRate: boolean;
  /** Must be the same function on every render, because the memoised row does not compare it. */
  onSelect(runId: string, on: boolean): void;
}

/**
 * Compares a row's props for `memo`. The work at risk grows with every fetch and is often the only change, so it is
 * compared as the rounded text that the row shows.
 */
function looksTheSame(before: RunRowProps, after: RunRowProps): boolean {
  const shown = (run: RunSummary, field: keyof RunSummary): unknown =>
    field === "workAtRiskMs" && run.workAtRiskMs !== null ? formatAge(run.workAtRiskMs) : run[field];
  const fields = Object.keys({ ...before.run, ...after.run }) as (keyof RunSummary)[];
  return (
    before.isSelected === after.isSelected &&
    before.showsRate === after.showsRate &&
    fields.every((field) => JSON.stringify(shown(before.run, field)) === JSON.stringify(shown(after.run, field)))
  );
}

export const RunRow = memo(Row, looksTheSame);

function Row({ run, isSelected, showsRate, onSelect }: RunRowProps) {
  const name = runName(run);
  const status = <StatusBadge run={run} />;
  const [spent, more] = showsRate ? describeRate(run) : describeRunSpend(run);
  const unpriced = describeUnpriced((showsRate ? run.recentUsage : run.usage) ?? noUsage);
  const loop = run.repeating && (
    <p className="truncate text-warn text-xs" title={formatLoop(run.repeating)}>
      {formatLoop(run.repeating)}
    </p>
  );
  return (
    <Tr className={clsx("h-13", isSelected && "bg-muted/60")}>
      <Td>
        <Checkbox
          aria-label={`Select ${name}`}
          className="block"
          checked={isSelected}
          onChange={(event) => onSelect(run.id, event.target.checked)}
        />
      </Td>
      <RowHead>
        <div className="flex items-center gap-2">
          <RunLink run={run} className="min-w-0" />
          {run.session && <AttachedMark via={run.session.via} compact />}
        </div>
        <Labels run={run} />
        <div className="mt-0.5 flex items-center gap-2 text-ink-faint text-xs sm:hidden">
          {status}
          <span className="truncate">{describeSteps(run)}</span>
        </div>
        <div className="mt-1 flex items-baseline gap-x-2 text-ink-soft text-xs md:hidden">
          <RunActivity run={run} />
        </div>
        <div className="sm:hidden">{loop}</div>
        <p className="truncate text-ink-faint text-xs xl:hidden" title={unpriced}>
          {showsRate ? RATE_HEADING : "Spend"}: {spent === noData ? spent : [spent, more].filter(Boolean).join(" · ")}
        </p>
        {run.coarse && (
          <p className="text-warn text-xs lg:hidden">{formatAge(run.workAtRiskMs ?? 0)} of work at risk</p>
        )}
      </RowHead>
      <Td className="max-sm:hidden">
        {status}
        {loop}
      </Td>
      <Td className="max-md:hidden">
        <div className="flex items-center gap-2 whitespace-nowrap">
          {run.progress?.total !== undefined && (
            <Meter
              className="w-12"
              total={run.progress.total}
              parts={[{ tone: "neutral", value: run.progress.done ?? 0 }]}
            />
          )}
          <span className="truncate">{describeSteps(run)}</span>
        </div>
        <p className="truncate text-ink-faint text-xs" title={run.progress?.note}>
          {run.session ? `through ${wayInName(run.session.via)}` : run.progress?.note}
        </p>
      </Td>
      <Td className="text-ink-soft max-md:hidden">
        <RunActivity run={run} />
      </Td>
      <Td className="whitespace-nowrap text-right max-xl:hidden" title={unpriced}>
        <p className={clsx(spent === noData && "text-ink-faint")}>{spent}</p>
        <p className="text-ink-faint text-xs">{more}</p>
      </Td>
      <Td className={clsx("whitespace-nowrap text-right max-lg:hidden", run.coarse ? "text-warn" : "text-ink-soft")}>
        {run.coarse && (
          <TriangleAlert
            role="img"
            aria-label="More unsaved work than the agent's threshold"
            className="mr-1 inline size-3"
          />
        )}
        {run.workAtRiskMs === null ? (
          <span className="text-ink-faint">{run.session ? "no data" : "none"}</span>
        ) : (
          formatAge(run.workAtRiskMs)
        )}
      </Td>
      <Td className="whitespace-nowrap text-right text-ink-soft max-2xl:hidden">
        {run.finishedAt ? (
          <span title="From start to end">
            {formatDuration(Date.parse(run.finishedAt) - Date.parse(run.createdAt))}
          </span>
        ) : (
          <Elapsed since={run.createdAt} />
        )}
      </Td>
      <Td className="text-right">
        <RowButton run={run} />
      </Td>
    </Tr>
  );
}

/**
 * Resume for a held run, and otherwise Pause. A held run also gets Pause if only a drill holds it, because a drill
 * releases its hold by itself, or if the page is stale, because the hold may be gone.
 */
function RowButton({ run }: { run: RunSummary }) {
  const isStale = useIsStale();
  const name = runName(run);
  if (run.holdIds.length > 0 && !run.heldByDrill && !isStale)
    return <ResumeButton runs={[run]} size="sm" aria-label={`Resume ${name}`} />;
  if (isFinished(run.status)) return null;
  return <PauseButton scope={{ runIds: [run.id] }} size="sm" aria-label={`Pause ${name}`} />;
}

function describeSteps(run: RunSummary): string {
  const { progress, session, journalLength, usage } = run;
  if (session) return plural(effectsEnded({ journalLength, usage }), "effect");
  if (progress?.total === undefined) return describeWorkDone(run);
  return `${formatCount(progress.done ?? 0)} of ${formatCount(progress.total)}`;
}

function Labels({ run }: { run: RunSummary }) {
  const [params, setParams] = useUrlParams();
  const filterBy = (pair: string) =>
    setParams({ label: [...new Set([...params.getAll("label"), pair])], cursor: null });
  return (
    <div className="-my-1 flex max-h-6 flex-wrap items-center gap-x-2 overflow-hidden text-ink-faint text-xs max-sm:hidden">
      {run.heldByDrill ? <span>held by a drill</span> : run.isDrill && <span>drill</span>}
      {run.parentId && <span>child</span>}
      {pairsOf(run.labels).map((pair) => (
        <button
          key={pair}
          type="button"
          title={`Filter by ${pair}`}
          className="h-6 truncate -outline-offset-2 hover:text-ink hover:underline"
          onClick={() => filterBy(pair)}
        >
          {pair}
        </button>
      ))}
    </div>
  );
}
