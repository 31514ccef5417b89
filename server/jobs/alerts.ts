import { onReserve } from "@/db/reserve";
import { deliverAlerts } from "@/lib/services/alerts/deliver";
import { raiseAlerts } from "@/lib/services/alerts/raise";
import { watchBacklog } from "@/lib/services/alerts/watch-backlog";
import { watchClock } from "@/lib/services/alerts/watch-clock";
import { diskWatcher } from "@/lib/services/alerts/watch-disk";
import { watchDoubts } from "@/lib/services/alerts/watch-doubts";
import { eventWatcher } from "@/lib/services/alerts/watch-events";
import type { Services } from "@/lib/services/context";
import type { Job } from "./runner";

const EVERY_MS = 1000;
const watchEvents = eventWatcher();
const watchDisk = diskWatcher();

/** The alert about a full disk must be written to that disk. */
function withReserve(services: Services): Services {
  return { ...services, db: onReserve(services.db) };
}

export const alertJobs: Job[] = [
  {
    name: "raise alerts",
    everyMs: EVERY_MS,
    async run(given) {
      const services = withReserve(given);
      watchDisk(services);
      await watchBacklog(services);
      await watchEvents(services);
      await watchClock(services);
      await watchDoubts(services);
      await raiseAlerts(services);
    },
  },
  { name: "deliver alerts", everyMs: EVERY_MS, run: (services, stop) => deliverAlerts(withReserve(services), stop) },
];
