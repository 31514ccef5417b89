import { Fact, Facts } from "@/components/shared/ui/facts";
import { TextLink } from "@/components/shared/ui/link";
import { Ago, Time } from "@/components/shared/ui/time";
import { wayInName } from "@/lib/domain/engine/views/attached-words";
import { effectsEnded } from "@/lib/domain/engine/views/session-counts";
import { formatCount } from "@/lib/domain/shared/format";
import type { RunSummary } from "@/sdk/src/protocol";

/** What an attached run has in place of steps, a checkpoint and a worker. */
export function SessionFacts({ run, session }: { run: RunSummary; session: NonNullable<RunSummary["session"]> }) {
  return (
    <Facts className="grid-cols-2! sm:grid-cols-3! xl:grid-cols-6!">
      <Fact label="Effects ended">{formatCount(effectsEnded(run))}</Fact>
      <Fact label="Last seen">
        <Ago at={session.lastSeenAt} />
      </Fact>
      <Fact label="Session key">
        <span title={session.key} className="wrap-anywhere line-clamp-3 font-mono text-xs leading-5">
          {session.key}
        </span>
      </Fact>
      <Fact label="Agent">
        <TextLink href={`/agents/${run.agent}`}>{run.agent}</TextLink>
      </Fact>
      <Fact label="Attached through">{wayInName(session.via)}</Fact>
      <Fact label="Started">
        <Time at={run.createdAt} />
        <span className="block truncate text-ink-faint text-xs">by {run.startedBy.name}</span>
      </Fact>
    </Facts>
  );
}
