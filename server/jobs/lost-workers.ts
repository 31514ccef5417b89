import { readPulse } from "@/lib/services/events/pulse";
import { loseSilentWorkers } from "@/lib/services/workers/depart";
import type { Job } from "./runner";

const EVERY_MS = 250;

/** Silence proves nothing while this process or its database was away, so after a gap workers get their whole time-out again. */
export function lostWorkersJob(): Job {
  let lastPassAt = Number.NEGATIVE_INFINITY;
  let listeningSince = 0;
  return {
    name: "lost workers",
    everyMs: EVERY_MS,
    async run(services) {
      const { now } = await readPulse(services);
      if (now - lastPassAt > EVERY_MS + services.workerTimeoutMs / 2) listeningSince = now;
      lastPassAt = now;
      if (now - listeningSince >= services.workerTimeoutMs) await loseSilentWorkers(services);
    },
  };
}
