"use client";

import { useQuery } from "@tanstack/react-query";
import { Select } from "@/components/shared/ui/field";
import { ButtonLink } from "@/components/shared/ui/link";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { usageQuery } from "@/lib/client/engine/usage-queries";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import { usageMeasures } from "@/lib/contract/engine/codes";
import { measureNames } from "@/lib/domain/engine/usage/words";
import { PricesSection } from "./prices-section";
import { UsageTable, usualMeasure } from "./usage-table";
import { UsageTiles } from "./usage-tiles";

const LAST_HOUR = "The last hour, with the highest spend first.";

export function UsagePage() {
  const [params, setParams] = useUrlParams();
  const byAgent = useQuery(usageQuery({ by: "agent" }));
  const byTool = useQuery(usageQuery({ by: "tool" }));
  const chosen = usageMeasures.find((measure) => measure === params.get("chart"));
  return (
    <Page>
      <PageHeader
        title="Usage"
        actions={
          <>
            <ButtonLink href="/?sort=rate">Runs by rate</ButtonLink>
            <ButtonLink href="/?sort=spend&status=all">Runs by spend</ButtonLink>
          </>
        }
      />
      <Loaded query={byAgent}>
        {(report) => {
          const charted = chosen ?? usualMeasure(report);
          const chooser = (
            <Select
              aria-label="What the rows' charts show"
              className="max-lg:hidden"
              value={charted}
              onChange={({ target }) => setParams({ chart: target.value })}
            >
              {usageMeasures.map((measure) => (
                <option key={measure} value={measure}>
                  Chart {measureNames[measure].toLowerCase()}
                </option>
              ))}
            </Select>
          );
          return (
            <>
              <Section title="The last hour">
                <UsageTiles figures={report} of="all agents" lead="lastHour" />
              </Section>
              <Section flush title="Agents" description={LAST_HOUR} actions={chooser}>
                <UsageTable report={report} by="agent" charted={charted} />
              </Section>
              <Section flush title="Tools and models" description={LAST_HOUR}>
                <Loaded query={byTool}>{(tools) => <UsageTable report={tools} by="tool" charted={charted} />}</Loaded>
              </Section>
              <PricesSection unpricedModels={report.unpricedModels} />
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
