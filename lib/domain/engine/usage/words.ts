/** How usage reads, on pages and in the terminal. */
import type { ToolKind, UsageMeasure } from "@/lib/contract/engine/codes";
import { tokensOf } from "@/lib/domain/engine/model/usage";
import { formatCount, formatUsd, noData, plural } from "@/lib/domain/shared/format";
import type { Loop, RunSummary, Usage } from "@/sdk/src/protocol";
import { MINUTES_OF_RATE } from "./tally";

export const measureNames: Record<UsageMeasure, string> = {
  tokens: "Tokens",
  costUsd: "Cost",
  calls: "Calls",
  effects: "Effects",
  errors: "Errors",
};

export const toolKindNames: Record<ToolKind, string> = { effect: "effect", call: "tool call", model: "model" };

export const OTHER_TOOLS = "(other)";

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** "8,200", and from 10,000 on "15.2M". */
export function formatTokens(tokens: number): string {
  return tokens < 10_000 ? formatCount(tokens) : compact.format(tokens);
}

export function formatAmount(measure: UsageMeasure, amount: number): string {
  if (measure === "costUsd") return formatUsd(amount);
  return measure === "tokens" ? formatTokens(amount) : formatCount(amount);
}

/** A cost that leaves out some tokens has a plus sign after it. */
function formatCost({ costUsd, unpriced }: Usage): string {
  if (costUsd === null) return unpriced > 0 ? "no price" : noData;
  return `${formatUsd(costUsd)}${unpriced > 0 ? "+" : ""}`;
}

/** An agent need not report its tokens, so having none on record does not mean that it used none. */
export function formatMeasure(usage: Usage, measure: UsageMeasure): string {
  if (measure === "costUsd") return formatCost(usage);
  if (measure !== "tokens") return formatCount(usage[measure]);
  return tokensOf(usage) > 0 ? formatTokens(tokensOf(usage)) : noData;
}

export function describeUnpriced({ unpriced }: Usage): string | undefined {
  if (unpriced === 0) return undefined;
  return `The cost leaves out ${plural(unpriced, "operation")} whose tokens had no price.`;
}

/** The figure that says most of what was spent, and then the next best. */
function describeSpend(usage: Usage): [first: string, second?: string] {
  const tokens = tokensOf(usage) > 0 ? `${formatTokens(tokensOf(usage))} tokens` : undefined;
  if (usage.costUsd !== null) return [formatCost(usage), tokens];
  if (tokens) return [tokens, formatCost(usage)];
  const operations = usage.calls + usage.effects;
  return [noData, operations > 0 ? plural(operations, "operation") : undefined];
}

/** On one line: "$4.20 · 1.2M tokens · 310 calls · 12 effects". */
export function describeInBrief(usage: Usage): string {
  const hasSpend = usage.costUsd !== null || tokensOf(usage) > 0;
  const counts = { call: usage.calls, effect: usage.effects, error: usage.errors };
  const counted = Object.entries(counts).map(([noun, count]) => count > 0 && plural(count, noun));
  return [...(hasSpend ? describeSpend(usage) : []), ...counted].filter(Boolean).join(" · ") || "nothing";
}

const exactDollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });

/** A price such as $0.075 must not be rounded to cents. */
export const formatPrice = (usd: number): string => exactDollars.format(usd);

export const STILL_COUNTING = "still counting";

/** A server of version 0.1.0 sends no usage. */
export function describeRunSpend({ usage, isUsagePartial }: RunSummary): [first: string, second?: string] {
  if (!usage) return [noData];
  return isUsagePartial ? [noData, STILL_COUNTING] : describeSpend(usage);
}

export const RATE_HEADING = `Last ${MINUTES_OF_RATE} min`;

export function describeRate({ recentUsage }: RunSummary): [first: string, second?: string] {
  return recentUsage ? describeSpend(recentUsage) : ["nothing"];
}

export function formatLoop({ names, times }: Loop): string {
  return `${formatCount(times)} × ${names.join(" → ")}`;
}

export function describeRepeatingRuns(count: number): string {
  return count === 1 ? "1 run is repeating itself" : `${formatCount(count)} runs are repeating themselves`;
}

/** A function agent may do all its work in its first step, so until a step has ended its operations say how far it is. */
export function describeWorkDone({ step, journalLength, usage }: RunSummary): string {
  if (step > 0 || journalLength === 0) return plural(step, "step");
  const counts = Object.entries({ call: usage?.calls ?? 0, effect: usage?.effects ?? 0 });
  const counted = counts.flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
  return counted.join(", ") || plural(journalLength, "operation");
}
