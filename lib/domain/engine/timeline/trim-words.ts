import type { Trimmed } from "@/lib/contract/engine/run-parts";
import { formatCount } from "@/lib/domain/shared/format";

export function trimmedSteps({ firstStep }: Trimmed): string {
  return firstStep === 1 ? "Step 0" : `Steps 0 to ${formatCount(firstStep - 1)}`;
}
