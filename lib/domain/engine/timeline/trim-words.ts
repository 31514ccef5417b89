import type { Trimmed } from "@/lib/contract/engine/run-parts";
import { formatCount } from "@/lib/domain/shared/format";

export function trimmedSteps({ firstStep }: Trimmed): string {
  return firstStep === 1 ? "step 0" : `steps 0 to ${formatCount(firstStep - 1)}`;
}
