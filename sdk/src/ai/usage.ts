import type { LanguageModelUsage } from "ai";
import { type Fields, isFields } from "./values.ts";

/** Adds up every count, however deep. One that no step gave stays `undefined`. */
export function totalUsage(steps: { usage: LanguageModelUsage }[]): LanguageModelUsage {
  return steps.map(({ usage: { raw, ...counts } }): Fields => counts).reduce(sum, {}) as LanguageModelUsage;
}

function sum(total: Fields, counts: Fields): Fields {
  const added = Object.entries(counts).map(([name, count]) => {
    if (isFields(count)) return [name, sum(Object(total[name]), count)];
    return [name, typeof count === "number" ? Number(total[name] ?? 0) + count : total[name]];
  });
  return { ...total, ...Object.fromEntries(added) };
}
