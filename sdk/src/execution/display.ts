/**
 * Cleans up labels, progress and token counts. They are only shown to the operator, so a bad value is shortened or left
 * out and never fails the step.
 */
import type { Progress, TokenUsage } from "../protocol/index.ts";
import { displayText } from "../support/text.ts";

export function textFor(text: unknown): string | undefined {
  return typeof text === "string" && text !== "" ? displayText(text) : undefined;
}

export function progressFor(progress: Progress | undefined): Progress {
  return { done: amount(progress?.done), total: amount(progress?.total), note: textFor(progress?.note) };
}

export function usageFor(usage: TokenUsage | undefined): TokenUsage | undefined {
  return usage ? { inputTokens: count(usage.inputTokens), outputTokens: count(usage.outputTokens) } : undefined;
}

function amount(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : undefined;
}

function count(value: number | undefined): number | undefined {
  return value !== undefined && Number.isInteger(value) && value >= 0 && value < 2 ** 31 ? value : undefined;
}
