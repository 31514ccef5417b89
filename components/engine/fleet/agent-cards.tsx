"use client";

import { useQuery } from "@tanstack/react-query";
import { PauseButton } from "@/components/engine/controls/pause-button";
import { AttachedMark } from "@/components/engine/status/attached-mark";
import { CountsLine } from "@/components/engine/status/status-counts";
import { Button } from "@/components/shared/ui/button";
import { Link } from "@/components/shared/ui/link";
import { overviewQuery } from "@/lib/client/engine/queries";
import { useSteadyOrder } from "@/lib/client/shared/use-steady-order";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { FleetSummary } from "@/lib/contract/engine/dashboard";
import { agentsNeedingAttention, isOnlyAttached, needsWorker, totalCount } from "@/lib/domain/engine/views/dashboard";
import { plural } from "@/lib/domain/shared/format";

const SHOWN_AT_FIRST = 8;

interface AgentCardsProps extends Pick<FleetSummary, "agents"> {
  /** The agent that the list is filtered by. Its card comes first, so that its Pause is on a phone's screen. */
  chosen: string | undefined;
}

export function AgentCards({ agents, chosen }: AgentCardsProps) {
  const [params, setParams] = useUrlParams();
  const showsAll = params.get("agents") === "all";
  const overview = useQuery(overviewQuery).data;
  const troubled = overview ? agentsNeedingAttention(overview) : [];
  // A person's own Pause moves no card, so that a second tap cannot land on another agent.
  function rankOf({ name, counts, pausedInDoubt, repeatingRuns }: (typeof agents)[number]): number {
    if (name === chosen) return 0;
    if (troubled.includes(name) || counts.blocked || pausedInDoubt > 0 || repeatingRuns > 0) return 1;
    return totalCount(counts) > 0 ? 2 : 3;
  }
  const wanted = agents.toSorted((a, b) => rankOf(a) - rankOf(b)).map(({ name }) => name);
  const { ids, handlers } = useSteadyOrder(wanted, chosen);
  const busyFirst = ids.flatMap((id) => agents.find(({ name }) => name === id) ?? []);
  if (agents.length === 0) return null;
  return (
    <section aria-label="Agents" className="flex flex-col gap-1">
      {/* `relative` keeps the cards' screen-reader text inside the scrolling row, where it cannot widen the page. */}
      <ul
        // A new row starts scrolled to its first card.
        key={chosen}
        className="relative grid gap-2 max-sm:-mx-4 max-sm:auto-cols-[16rem] max-sm:grid-flow-col max-sm:overflow-x-auto max-sm:px-4 sm:grid-cols-[repeat(auto-fill,minmax(15rem,1fr))] md:gap-3"
        {...handlers}
      >
        {busyFirst
          .slice(0, showsAll ? undefined : SHOWN_AT_FIRST)
          .map(({ name, counts, attachedRuns, pausedInDoubt, workers, ...agent }) => (
            <li key={name} className="flex items-center gap-2 rounded-lg border bg-surface px-3 py-2.5">
              <div className="min-w-0 flex-1">
                <p className="flex h-5 items-center gap-2">
                  <Link href={`/agents/${name}`} className="truncate font-medium underline-offset-2 hover:underline">
                    {name}
                  </Link>
                  {agent.attached && <AttachedMark compact />}
                  {workers === 0 && needsWorker(counts, attachedRuns) ? (
                    <span className="shrink-0 font-medium text-warn text-xs">no worker</span>
                  ) : (
                    // When a long name leaves too little room, the count is hidden instead of being cut short.
                    <span className="@container min-w-0 flex-1 whitespace-nowrap text-ink-faint text-xs">
                      <span aria-hidden={isOnlyAttached(agent)} className="@max-[3.5rem]:sr-only">
                        {isOnlyAttached(agent) ? "attached" : plural(workers, "worker")}
                      </span>
                    </span>
                  )}
                </p>
                <CountsLine
                  counts={counts}
                  inDoubt={pausedInDoubt}
                  repeating={agent.repeatingRuns}
                  attached={isOnlyAttached(agent) ? 0 : attachedRuns?.paused}
                  className="mt-0.5 space-x-1! text-xs"
                />
              </div>
              <PauseButton scope={{ agent: name }} size="sm" aria-label={`Pause agent ${name}`} />
            </li>
          ))}
      </ul>
      {agents.length > SHOWN_AT_FIRST && (
        <Button
          variant="ghost"
          size="sm"
          className="self-start"
          onClick={() => setParams({ agents: showsAll ? null : "all" })}
        >
          {showsAll ? "Show fewer" : `Show all ${agents.length} agents`}
        </Button>
      )}
    </section>
  );
}
