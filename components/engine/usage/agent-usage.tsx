"use client";

import { useQuery } from "@tanstack/react-query";
import { ButtonLink } from "@/components/shared/ui/link";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { agentUsageQuery } from "@/lib/client/engine/usage-queries";
import { withParams } from "@/lib/contract/request";
import { UsageTable, usualMeasure } from "./usage-table";
import { UsageTiles } from "./usage-tiles";

export function AgentUsage({ agent }: { agent: string }) {
  return (
    <Section
      flush
      title="Usage"
      description="The last hour, by minute and by tool."
      actions={
        <ButtonLink size="sm" href={withParams("/", { agent, status: "all", sort: "spend" })}>
          Runs by spend
        </ButtonLink>
      }
    >
      <Loaded query={useQuery(agentUsageQuery(agent))}>
        {(report) => (
          <>
            {report.items.length > 0 && (
              <div className="border-b p-4">
                <UsageTiles figures={report} of={agent} lead="lastHour" />
              </div>
            )}
            <UsageTable report={report} by="tool" agent={agent} charted={usualMeasure(report)} />
          </>
        )}
      </Loaded>
    </Section>
  );
}
