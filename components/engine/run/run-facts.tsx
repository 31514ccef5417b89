import { Fact, Facts } from "@/components/shared/ui/facts";
import { TextLink } from "@/components/shared/ui/link";
import { Ago, Duration, Time } from "@/components/shared/ui/time";
import type { TimelineOutline } from "@/lib/contract/engine/timeline";
import { describeWorkDone } from "@/lib/domain/engine/usage/words";
import { formatAge, formatCount, plural } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

function describeProgress(run: RunSummary): string {
  const { done, total } = run.progress ?? {};
  if (done === undefined) return `${describeWorkDone(run)} ${run.step > 0 ? "finished" : "so far"}`;
  return total === undefined ? `${formatCount(done)} done` : `${formatCount(done)} of ${formatCount(total)}`;
}

export function RunFacts({ run, timeline }: { run: RunSummary; timeline: TimelineOutline | undefined }) {
  const workerName = timeline?.workerName ?? "Connected";
  return (
    <Facts className="grid-cols-2! sm:grid-cols-3! xl:grid-cols-6!">
      <Fact label="Progress">
        {describeProgress(run)}
        {run.progress?.note && (
          <span title={run.progress.note} className="line-clamp-5 text-ink-faint text-xs">
            {run.progress.note}
          </span>
        )}
      </Fact>
      {run.finishedAt ? (
        <Fact label="Took">
          <Duration ms={Date.parse(run.finishedAt) - Date.parse(run.createdAt)} />
        </Fact>
      ) : (
        <Fact label="Work at risk">
          <span className={run.coarse ? "font-medium text-warn" : undefined}>
            {run.workAtRiskMs === null ? "None" : run.workAtRiskMs < 1000 ? "Under 1 s" : formatAge(run.workAtRiskMs)}
          </span>
        </Fact>
      )}
      <Fact label="Last checkpoint">
        {run.lastCheckpointAt ? <Ago at={run.lastCheckpointAt} /> : "None yet"}
        {run.journalLength > 0 && !run.finishedAt && (
          <span className="block text-ink-faint text-xs">{plural(run.journalLength, "operation")} saved since</span>
        )}
      </Fact>
      <Fact label="Agent">
        <TextLink href={`/agents/${run.agent}`}>{run.agent}</TextLink>
        {run.version !== null && <span className="text-ink-faint"> v{run.version}</span>}
      </Fact>
      <Fact label="Worker">{run.workerId ? <TextLink href="/workers">{workerName}</TextLink> : "None"}</Fact>
      <Fact label="Started">
        <Time at={run.createdAt} />
        <span className="block truncate text-ink-faint text-xs">by {run.startedBy.name}</span>
      </Fact>
    </Facts>
  );
}
