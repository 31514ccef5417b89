import { vacuumEmbedded } from "@/db/vacuum";
import { applyRetention, type Retention } from "@/lib/services/upkeep/retention/apply";
import type { Job } from "@/server/shared/run-job";
import { OutageWatch, type Pace } from "./watch-outages";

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

export const vacuumJob: Job = {
  name: "vacuum",
  everyMs: 60_000,
  async run({ db }) {
    if (db.kind === "embedded" && db.readDisk()?.state !== "full") await vacuumEmbedded(db);
  },
};

const usual: Pace = { restMs: 100, lateMs: 150, heartbeatMs: 1000 };
/** A drill holds each phase to its share, which can be a small part of a second. */
const close: Pace = { restMs: 25, lateMs: 50, heartbeatMs: 200 };

export function outagesJob(isDrilling: () => boolean): Job {
  const watch = new OutageWatch();
  const job: Job = {
    name: "note outages",
    everyMs: usual.restMs,
    async run(services) {
      const pace = isDrilling() ? close : usual;
      job.everyMs = pace.restMs;
      await watch.look(services, pace);
    },
  };
  return job;
}
