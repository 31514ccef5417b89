"use client";

import { useState } from "react";
import { PauseButton } from "@/components/commands/pause-button";
import { CountsLine } from "@/components/status/status-counts";
import { Button } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { plural } from "@/lib/client/format";
import { type FleetSummary, totalCount } from "@/lib/domain/dashboard-views";

const SHOWN_AT_FIRST = 6;

export function AgentCards({ agents }: Pick<FleetSummary, "agents">) {
  const [showsAll, setShowsAll] = useState(false);
  if (agents.length === 0) return null;
  return (
    <section aria-label="Agents" className="flex flex-col gap-1">
      <ul className="grid grid-cols-1 gap-2 sm:grid-cols-[repeat(auto-fill,minmax(17rem,1fr))] md:gap-3">
        {agents.slice(0, showsAll ? undefined : SHOWN_AT_FIRST).map(({ name, counts, workers }) => (
          <li key={name} className="flex items-center gap-3 rounded-lg border bg-surface px-4 py-2.5">
            <div className="min-w-0 flex-1">
              <p className="flex items-baseline gap-2">
                <Link href={`/agents/${name}`} className="truncate font-medium underline-offset-2 hover:underline">
                  {name}
                </Link>
                {workers === 0 && totalCount(counts) > 0 ? (
                  <span className="shrink-0 font-medium text-warn text-xs">no worker</span>
                ) : (
                  <span className="shrink-0 text-ink-faint text-xs">{plural(workers, "worker")}</span>
                )}
              </p>
              <CountsLine counts={counts} className="mt-0.5 text-xs" />
            </div>
            <PauseButton scope={{ agent: name }} size="sm" aria-label={`Pause agent ${name}`} />
          </li>
        ))}
      </ul>
      {agents.length > SHOWN_AT_FIRST && (
        <Button variant="ghost" size="sm" className="self-start" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show all ${agents.length} agents`}
        </Button>
      )}
    </section>
  );
}
