import { Presence } from "@/lib/domain/presence";
import { readPulse } from "@/lib/services/events/pulse";
import { loseSilentWorkers } from "@/lib/services/workers/depart";
import type { Job } from "./runner";

const EVERY_MS = 250;

/** Silence proves nothing while this process or its database was away, so after a gap workers get their whole time-out again. */
export function lostWorkersJob(): Job {
  let presence: Presence | undefined;
  let lastPassAt = 0;
  return {
    name: "lost workers",
    everyMs: EVERY_MS,
    async run(services) {
      const { now } = await readPulse(services);
      presence ??= new Presence(EVERY_MS + services.workerTimeoutMs / 2);
      // A database that answers reads may still have refused heartbeats.
      if (services.db.unavailability.since(lastPassAt)) presence.interrupt();
      lastPassAt = performance.now();
      if (now - presence.backSince(now) >= services.workerTimeoutMs) await loseSilentWorkers(services);
    },
  };
}
