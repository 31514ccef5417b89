import type { Job } from "@/lib/services/shared/job";
import { usageAdder } from "./add-up";
import { backfillMeters } from "./backfill";
import { tidyUsage } from "./tidy";

export function usageJobs(): Job[] {
  const addUp = usageAdder();
  let isBackfilled = false;
  return [
    {
      name: "add up usage",
      everyMs: 2000,
      canWait: true,
      async run(services, shutdown) {
        // The sums allow for the events of version 0.1.0 until the backfill is done, so it must not overtake them.
        if ((await addUp(services, shutdown)) && !isBackfilled) isBackfilled = await backfillMeters(services, shutdown);
      },
    },
    { name: "tidy usage", everyMs: 60_000, canWait: true, run: tidyUsage },
  ];
}
