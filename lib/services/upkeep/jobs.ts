import { vacuumEmbedded } from "@/db/vacuum";
import type { Job } from "@/lib/services/shared/job";
import { applyRetention, type Retention } from "@/lib/services/upkeep/retention/apply";

/**
 * The pass at start is skipped, so that after a long outage the other jobs can read old events before any are deleted.
 */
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

const vacuumJob: Job = {
  name: "vacuum",
  everyMs: 60_000,
  async run({ db }) {
    if (db.kind === "embedded" && db.readDisk()?.state !== "full") await vacuumEmbedded(db);
  },
};

export function upkeepJobs(retention: Retention): Job[] {
  return [vacuumJob, retentionJob(retention)];
}
