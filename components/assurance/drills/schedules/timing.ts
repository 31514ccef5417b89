import type { Timing } from "@/lib/contract/shared/timing";
import type { ProblemAt } from "./use-preview";

export interface TimingFieldsProps {
  timing: Timing;
  onChange(timing: Timing): void;
  problemAt: ProblemAt;
}

/** Monthly, in the viewer's zone. */
export function defaultTiming(): Timing {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return { cadence: { every: "month", day: 1, time: "10:00" }, timeZone, blackouts: [] };
}
