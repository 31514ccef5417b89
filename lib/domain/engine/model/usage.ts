import type { TokenUsage, Usage } from "@/sdk/src/protocol";

export const noUsage: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  costUsd: null,
  calls: 0,
  effects: 0,
  errors: 0,
  unpriced: 0,
};

export interface PriceRecord {
  model: string;
  inputUsdPerMillion: number;
  outputUsdPerMillion: number;
  updatedAt: number;
}

/** Rounding keeps ten costs of 0.1 from adding up to just under a limit of 1. */
export function roundUsd(usd: number): number {
  return Math.round(usd * 1e9) / 1e9;
}

export function addUsage(one: Usage, other: Usage): Usage {
  const hasCost = one.costUsd !== null || other.costUsd !== null;
  return {
    inputTokens: one.inputTokens + other.inputTokens,
    outputTokens: one.outputTokens + other.outputTokens,
    costUsd: hasCost ? roundUsd((one.costUsd ?? 0) + (other.costUsd ?? 0)) : null,
    calls: one.calls + other.calls,
    effects: one.effects + other.effects,
    errors: one.errors + other.errors,
    unpriced: one.unpriced + other.unpriced,
  };
}

/** What `whole` has that `part` lacks. No figure is negative. */
export function usageBeyond(whole: Usage, part: Usage): Usage {
  const beyond = (field: keyof Usage): number => Math.max((whole[field] ?? 0) - (part[field] ?? 0), 0);
  return {
    inputTokens: beyond("inputTokens"),
    outputTokens: beyond("outputTokens"),
    costUsd: whole.costUsd === null ? null : roundUsd(beyond("costUsd")),
    calls: beyond("calls"),
    effects: beyond("effects"),
    errors: beyond("errors"),
    unpriced: beyond("unpriced"),
  };
}

export function tokensOf({ inputTokens = 0, outputTokens = 0 }: TokenUsage | Usage): number {
  return inputTokens + outputTokens;
}

/** A report is never refused, because its operation has happened. So a figure that cannot be right is cut to this. */
const MOST_REPORTED = 1e12;

const plausible = (figure: number): number => Math.min(Math.max(figure, 0), MOST_REPORTED);

/** What an agent reported for one operation, as it is recorded: with the cost that it gave, or else that of the price. */
export function priced({ inputTokens, outputTokens, costUsd }: TokenUsage, price: PriceRecord | undefined): TokenUsage {
  const tokens = {
    ...(inputTokens !== undefined && { inputTokens: Math.round(plausible(inputTokens)) }),
    ...(outputTokens !== undefined && { outputTokens: Math.round(plausible(outputTokens)) }),
  };
  if (costUsd !== undefined) return { ...tokens, costUsd: roundUsd(plausible(costUsd)) };
  if (!price || (inputTokens === undefined && outputTokens === undefined)) return tokens;
  const perMillion =
    (tokens.inputTokens ?? 0) * price.inputUsdPerMillion + (tokens.outputTokens ?? 0) * price.outputUsdPerMillion;
  return { ...tokens, costUsd: roundUsd(perMillion / 1e6) };
}

/** The end of a call, or of one attempt at an effect. */
export interface OperationEnd {
  kind: "call" | "effect";
  name: string;
  hasFailed: boolean;
  /** It brings only the usage of an effect whose end has been counted already. */
  isLate?: boolean;
  usage?: TokenUsage | undefined;
  model?: string | undefined;
}

export const usageOfAdmission: Usage = { ...noUsage, effects: 1 };

export function usageOfEnd({ kind, hasFailed, usage = {} }: OperationEnd): Usage {
  return {
    inputTokens: usage.inputTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
    costUsd: usage.costUsd ?? null,
    calls: kind === "call" ? 1 : 0,
    effects: 0,
    errors: hasFailed ? 1 : 0,
    unpriced: usage.costUsd === undefined && tokensOf(usage) > 0 ? 1 : 0,
  };
}

export function isModelCall({ kind, model, usage = {} }: OperationEnd): boolean {
  return kind === "call" && (model !== undefined || tokensOf(usage) > 0);
}
