"use client";

import { clsx } from "clsx";
import { Choice } from "@/components/shared/ui/field";
import { Section } from "@/components/shared/ui/section";
import { EmptyState } from "@/components/shared/ui/states";
import { Table, Td, Th, Tr } from "@/components/shared/ui/table";
import { LimitedDuration } from "@/components/shared/ui/time";
import { useUrlParams } from "@/lib/client/shared/use-url-params";
import type { FleetTrust, Phase } from "@/lib/contract/assurance/trust";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, plural } from "@/lib/domain/shared/format";
import { Distribution, Trend } from "./latency-charts";

const phases = ["total", "signal", "drain", "checkpoint"] as const;

const names: Record<Phase, string> = {
  total: "Whole pause",
  signal: "Signal",
  drain: "Drain",
  checkpoint: "Checkpoint",
};

interface LatencySectionProps {
  trust: Pick<FleetTrust, "figures" | "charts" | "budget">;
  /** An agent has a budget. The fleet has a target, from which an agent's budget may differ. */
  limitName: "Budget" | "Target";
  attachedOnly?: boolean;
}

export function LatencySection({ trust: { figures, charts, budget }, limitName, attachedOnly }: LatencySectionProps) {
  const [params, setParams] = useUrlParams();
  const { latency, overruns } = figures;
  if (!latency.total) {
    return (
      <Section flush title="Pause latency">
        {attachedOnly ? (
          <EmptyState title="No pause has been timed in the last 35 days">
            A pause is timed only if it waits for an open effect, and a drill can pass without one. To time one, run a
            drill in the middle of a tool call.
          </EmptyState>
        ) : (
          <EmptyState title="No working run has been paused in the last 35 days">
            Run a drill to measure one.
          </EmptyState>
        )}
      </Section>
    );
  }
  const limits: Record<Phase, number> = {
    total: totalOf(budget),
    signal: budget.signalMs,
    drain: attachedOnly ? totalOf(budget) : budget.drainMs,
    checkpoint: budget.checkpointMs,
  };
  const shown = phases.filter((phase) => !attachedOnly || phase === "total" || phase === "drain");
  const chosen = shown.find((phase) => phase === params.get("phase")) ?? "total";
  // All phases share one scale, so that they can be compared.
  const longestMs = Math.max(limits.total, latency.total.maxMs);
  const chart = { charts, phase: chosen, name: names[chosen], limitMs: limits[chosen], limitName, longestMs };
  return (
    <Section
      flush
      title="Pause latency"
      description={`${plural(latency.total.count, "pause")} in 35 days, not counting idle runs. ${overruns > 0 ? formatCount(overruns) : "None"} overran, not counting any that Pausepoint itself delayed.`}
    >
      <Table label="Pause latency by phase">
        <thead>
          <tr>
            <Th>Phase to chart</Th>
            <Th className="text-right max-sm:hidden">Median</Th>
            <Th className="text-right">95th</Th>
            <Th className="text-right">Longest</Th>
            <Th className="text-right">{limitName}</Th>
          </tr>
        </thead>
        <tbody>
          {shown.map((phase) => {
            const [spread, limitMs] = [latency[phase], limits[phase]];
            return (
              <Tr key={phase} className={clsx(phase === chosen && "bg-muted")}>
                <Td className="whitespace-nowrap">
                  <Choice
                    type="radio"
                    className="py-0.5"
                    name="phase"
                    checked={phase === chosen}
                    onChange={() => setParams({ phase: phase === "total" ? null : phase })}
                  >
                    {names[phase]}
                  </Choice>
                </Td>
                <Td className="text-right max-sm:hidden">
                  <LimitedDuration ms={spread?.p50Ms} limitMs={limitMs} />
                </Td>
                <Td className="text-right">
                  <LimitedDuration ms={spread?.p95Ms} limitMs={limitMs} />
                </Td>
                <Td className="text-right">
                  <LimitedDuration ms={spread?.maxMs} limitMs={limitMs} />
                </Td>
                <Td className="whitespace-nowrap text-right text-ink-soft">{formatDuration(limitMs)}</Td>
              </Tr>
            );
          })}
        </tbody>
      </Table>
      <div className="border-t p-4">
        <h3 className="mb-2 font-medium">{names[chosen]}</h3>
        {latency[chosen] ? (
          <div className="grid gap-x-8 gap-y-6 md:grid-cols-2">
            <Distribution {...chart} />
            <Trend {...chart} />
          </div>
        ) : (
          <p className="text-ink-faint">No data: no pause has been timed in this phase.</p>
        )}
      </div>
    </Section>
  );
}
