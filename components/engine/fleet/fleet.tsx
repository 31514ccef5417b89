"use client";

import { useQuery } from "@tanstack/react-query";
import { Plug } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Card } from "@/components/shared/ui/section";
import { fleetFiltersOf } from "@/lib/client/engine/fleet-filters";
import { fleetSummaryQuery } from "@/lib/client/engine/queries";
import { keepingLastAnswer } from "@/lib/client/shared/query";
import { isOnlyAttached } from "@/lib/domain/engine/views/dashboard";
import { AgentCards } from "./agent-cards";
import { RunList } from "./run-list";
import { StartRunButton } from "./start-run-button";
import { StatusTabs } from "./status-tabs";
import { UsageLine } from "./usage-line";

export function Fleet() {
  const filters = fleetFiltersOf(useSearchParams());
  const { data } = useQuery({ ...fleetSummaryQuery(filters.matching), ...keepingLastAnswer });
  const agents = data?.agents ?? [];
  // An attached agent starts its own runs. One that is started here would wait for a worker for ever.
  const startable = agents.filter((agent) => !isOnlyAttached(agent)).map(({ name }) => name);
  return (
    <Page>
      <PageHeader
        title="Fleet"
        actions={
          <>
            <ButtonLink href="/connect" variant="ghost" className="max-sm:hidden">
              <Plug aria-hidden />
              Connect an agent
            </ButtonLink>
            <StartRunButton agents={startable} preferred={filters.matching.agent} />
          </>
        }
      />
      <AgentCards agents={agents} chosen={filters.matching.agent} />
      <UsageLine />
      <Card className="overflow-clip">
        <StatusTabs
          current={filters.status}
          counts={filters.list.holdId ? undefined : data?.counts}
          pausedInDoubt={data?.pausedInDoubt ?? 0}
          pausedAttached={data?.attachedRuns?.paused ?? 0}
        />
        <RunList filters={filters} agents={agents} />
      </Card>
    </Page>
  );
}
