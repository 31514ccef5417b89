"use client";

import { useQuery } from "@tanstack/react-query";
import { Section } from "@/components/shared/ui/section";
import { Loaded } from "@/components/shared/ui/states";
import { runUsageQuery } from "@/lib/client/engine/usage-queries";
import type { RunSummary } from "@/sdk/src/protocol";
import { UsageTiles } from "./usage-tiles";

export function RunUsage({ run }: { run: RunSummary }) {
  const query = useQuery(runUsageQuery(run.id));
  return (
    <Section
      title="Usage"
      description="In all, with any runs that it started. The charts show the last hour, by minute."
    >
      {run.isUsagePartial ? (
        <p className="text-ink-faint">
          No data yet. This run began before the upgrade, and its usage is being counted.
        </p>
      ) : (
        // The run's own total is the fresher, and the rest of the page goes by it.
        <Loaded query={query}>
          {(found) => <UsageTiles figures={{ ...found, total: run.usage ?? found.total }} of="this run" lead="total" />}
        </Loaded>
      )}
    </Section>
  );
}
