import type { FoldTotals } from "@/lib/contract/engine/story";
import { addUsage, noUsage } from "@/lib/domain/engine/model/usage";

export function sumOf(...parts: FoldTotals[]): FoldTotals {
  const { calls, effects, ...totals } = parts.map((part) => ({ ...noUsage, ...part })).reduce(addUsage, noUsage);
  return totals;
}
