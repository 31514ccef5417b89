/**
 * Cleans up labels, progress, usage and calls' details. The step does not depend on them, so a bad value is shortened or
 * left out and never fails it.
 */
import { type Encoded, encode, limits, type Progress, type TokenUsage } from "../protocol/index.ts";
import { detailsOfArguments } from "../support/storable.ts";
import { displayText } from "../support/text.ts";
import type { ExecutionEnv } from "./env.ts";

export function textFor(text: unknown): string | undefined {
  return typeof text === "string" && text !== "" ? displayText(text) : undefined;
}

export function progressFor(progress: Progress | undefined): Progress {
  return { done: amount(progress?.done), total: amount(progress?.total), note: textFor(progress?.note) };
}

/** `subject` names the operation: `the call "decide"`. */
export function usageFor(
  env: ExecutionEnv,
  subject: string,
  read: () => TokenUsage | undefined,
): TokenUsage | undefined {
  try {
    const usage = read();
    if (!usage) return undefined;
    const { inputTokens, outputTokens, costUsd } = usage;
    return { inputTokens: count(inputTokens), outputTokens: count(outputTokens), costUsd: amount(costUsd) };
  } catch (error) {
    env.report(`The usage function of ${subject} threw`, error);
    return undefined;
  }
}

export function detailsFor(details: unknown): Encoded | undefined {
  if (details === undefined) return undefined;
  try {
    return encode(detailsOfArguments(details), { maxBytes: limits.detailsBytes });
  } catch {
    return undefined;
  }
}

function amount(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}

function count(value: number | undefined): number | undefined {
  return value !== undefined && Number.isInteger(value) && value >= 0 && value < 2 ** 31 ? value : undefined;
}
