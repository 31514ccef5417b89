"use client";

import { useQuery } from "@tanstack/react-query";
import { Fact, Facts } from "@/components/shared/ui/facts";
import { Page, PageHeader } from "@/components/shared/ui/page";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { Ago } from "@/components/shared/ui/time";
import { storageQuery } from "@/lib/client/upkeep/queries";
import type { Storage } from "@/lib/contract/upkeep/storage";
import { noData } from "@/lib/domain/shared/format";
import { formatGrowth, formatSize, growthHeading } from "@/lib/domain/upkeep/storage-words";
import { AgentSizes } from "./agent-sizes";
import { TrimmingSection } from "./trimming-section";

export function StoragePage() {
  return (
    <Page>
      <PageHeader title="Storage" description="How large the database is, which agents fill it, and what is trimmed." />
      <Loaded query={useQuery(storageQuery)}>
        {(storage) => (
          <>
            <DatabaseSize storage={storage} />
            <TrimmingSection storage={storage} />
            <AgentSizes agents={storage.agents} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function DatabaseSize({ storage }: { storage: Storage }) {
  const { totalBytes, growthBytes, freeBytes, measuredAt } = storage;
  return (
    <Section
      title="Database"
      description="The size of its files. They seldom shrink: new rows reuse the space of deleted ones."
    >
      <Facts className="tabular-nums max-sm:grid-cols-2">
        <Fact label="Size">{formatSize(totalBytes)}</Fact>
        <Fact label={growthHeading(storage)}>{formatGrowth(growthBytes)}</Fact>
        {freeBytes !== null && <Fact label="Free on its disk">{formatSize(freeBytes)}</Fact>}
        <Fact label="Measured">{measuredAt ? <Ago at={measuredAt} /> : noData}</Fact>
      </Facts>
    </Section>
  );
}
