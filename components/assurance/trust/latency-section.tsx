import { clsx } from "clsx";
import { Section } from "@/components/shared/ui/section";
import { EmptyState } from "@/components/shared/ui/states";
import type { FleetTrust, Phase } from "@/lib/contract/assurance/trust";
import { totalOf } from "@/lib/domain/engine/model/budget";
import { formatCount, formatDuration, plural } from "@/lib/domain/shared/format";
import { Axis, Distribution, scaleUpTo, Trend } from "./latency-charts";

const names: Record<Phase, string> = {
  total: "Whole pause",
  signal: "Signal",
  drain: "Drain",
  checkpoint: "Checkpoint",
};
const columns = "grid grid-cols-[3fr_2fr] items-end gap-x-6 gap-y-1 px-4 md:grid-cols-[17rem_3fr_2fr]";

export function LatencySection({ figures, charts, budget }: Pick<FleetTrust, "figures" | "charts" | "budget">) {
  const { latency, overruns } = figures;
  const limits: Record<Phase, number> = {
    total: totalOf(budget),
    signal: budget.signalMs,
    drain: budget.drainMs,
    checkpoint: budget.checkpointMs,
  };
  if (!latency.total) {
    return (
      <Section flush title="Pause latency">
        <EmptyState title="No working run has been paused in the last 35 days">Run a drill to measure one.</EmptyState>
      </Section>
    );
  }
  const scale = scaleUpTo(Math.max(limits.total, latency.total.maxMs));
  return (
    <Section
      flush
      title="Pause latency"
      description={`${plural(latency.total.count, "pause")} in 35 days, not counting idle runs. ${formatCount(overruns)} overran. A dashed line is the budget.`}
    >
      <div className="flex flex-col gap-3 py-3">
        {(["total", "signal", "drain", "checkpoint"] as const).map((phase) => {
          const spread = latency[phase];
          const chart = { charts, phase, scale, limitMs: limits[phase] };
          return (
            <div key={phase} className={columns}>
              <div className="max-md:col-span-full">
                <p>
                  <span className="font-medium">{names[phase]}</span>{" "}
                  <span className="text-ink-faint">of {formatDuration(limits[phase])}</span>
                </p>
                <p className={clsx("text-xs", (spread?.p95Ms ?? 0) > limits[phase] ? "text-bad" : "text-ink-soft")}>
                  median {formatDuration(spread?.p50Ms)} · p95 {formatDuration(spread?.p95Ms)} · longest{" "}
                  {formatDuration(spread?.maxMs)}
                </p>
              </div>
              <Distribution {...chart} />
              <Trend {...chart} />
            </div>
          );
        })}
        <div className={clsx(columns, "-mt-2 items-start! text-ink-faint text-xs")}>
          <span className="max-md:hidden" />
          <Axis scale={scale} />
          <p className="flex justify-between gap-2">
            <span>p95 by day</span> <span>today</span>
          </p>
        </div>
      </div>
    </Section>
  );
}
