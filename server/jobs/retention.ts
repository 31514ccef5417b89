import { applyRetention, type Retention } from "@/lib/services/retention/apply";
import type { Job } from "./runner";

/** It skips the pass at start: after a long outage, other jobs must read the events first. */
export function retentionJob(retention: Retention): Job {
  let isFirst = true;
  return {
    name: "retention",
    everyMs: 300_000,
    async run(services, shutdown) {
      if (!isFirst) await applyRetention(services, retention, shutdown);
      isFirst = false;
    },
  };
}
