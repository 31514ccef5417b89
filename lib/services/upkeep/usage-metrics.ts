/** The counters of usage and of trips. They come from sums that retention never deletes, so they do not fall. */
import { sql } from "drizzle-orm";
import { jsonRows, readTogether } from "@/db/bulk";
import type { Executor } from "@/db/database";
import { toolTotals, tripTotals } from "@/db/schema";
import { ruleMode } from "@/lib/contract/engine/rules";
import { noUsage } from "@/lib/domain/engine/model/usage";
import { OTHER, type Tool } from "@/lib/domain/engine/usage/tally";
import { summedUsage } from "@/lib/services/engine/queries/usage-sums";
import type { Usage } from "@/sdk/src/protocol";

export type Sample = { value: number } & Record<string, string | number>;

export interface Metric {
  name: string;
  help: string;
  /** A gauge unless set. */
  isCounter?: boolean;
  samples: Sample[];
}

/** The first that were seen, so that a series does not come and go. */
export const TOOLS_WITH_SERIES = 100;

type Labelled = { labels: Record<string, string>; usage: Usage };

function countersOf(prefix: string, by: string, rows: Labelled[]): Metric[] {
  const counter = (name: string, help: string, samplesOf: (usage: Usage) => Sample[]): Metric => ({
    name: `${prefix}${name}_total`,
    help: `${help}, by ${by}.`,
    isCounter: true,
    samples: rows.flatMap(({ labels, usage }) => samplesOf(usage).map((sample) => ({ ...labels, ...sample }))),
  });
  return [
    counter("tokens", "Tokens that were reported", ({ inputTokens, outputTokens }) => [
      { direction: "input", value: inputTokens },
      { direction: "output", value: outputTokens },
    ]),
    counter("cost_usd", "Dollars spent", ({ costUsd }) => (costUsd === null ? [] : [{ value: costUsd }])),
    counter("unpriced", "Operations that used tokens and have no cost", ({ unpriced }) => [{ value: unpriced }]),
    counter("calls", "Calls that have ended", ({ calls }) => [{ value: calls }]),
    counter("effects", "Effects that the gate has admitted", ({ effects }) => [{ value: effects }]),
    counter("errors", "Attempts at calls and effects that failed", ({ errors }) => [{ value: errors }]),
  ];
}

/** Each of `agents` has its series from the start, because Prometheus misses a rise that begins a series. */
export async function readUsageMetrics(executor: Executor, agents: string[]): Promise<Metric[]> {
  const { ofAgents, ofTools, trips } = await readTogether(executor, {
    ofAgents: jsonRows<{ agent: string; usage: Usage }>(sql`
      select agent, ${summedUsage} as usage from ${toolTotals} group by agent`),
    ofTools: jsonRows<Tool & { usage: Usage }>(sql`
      select agent, kind, name, ${summedUsage} as usage from ${toolTotals} where name <> ${OTHER}
      group by agent, kind, name order by min(first_at), agent, kind, name limit ${TOOLS_WITH_SERIES}`),
    trips: jsonRows<typeof tripTotals.$inferSelect>(sql`select * from ${tripTotals}`),
  });
  const usages = new Map(ofAgents.map(({ agent, usage }) => [agent, usage]));
  const tripCounts = new Map(trips.map(({ agent, mode, trips }) => [`${agent} ${mode}`, trips]));
  const names = [...new Set([...agents, ...usages.keys(), ...trips.map(({ agent }) => agent)])];
  return [
    ...countersOf(
      "",
      "agent",
      names.map((agent) => ({ labels: { agent }, usage: usages.get(agent) ?? noUsage })),
    ),
    ...countersOf(
      "tool_",
      "tool or model",
      ofTools.map(({ agent, kind, name, usage }) => ({ labels: { agent, kind, tool: name }, usage })),
    ),
    {
      name: "rule_trips_total",
      help: "Times that a rule was reached.",
      isCounter: true,
      samples: names.flatMap((agent) =>
        ruleMode.options.map((mode) => ({ agent, mode, value: tripCounts.get(`${agent} ${mode}`) ?? 0 })),
      ),
    },
  ];
}
