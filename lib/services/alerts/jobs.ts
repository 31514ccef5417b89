import { onReserve } from "@/db/reserve";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import { deliverAlerts } from "./deliver";
import { raiseAlerts } from "./raise";
import { watchBacklog } from "./watch-backlog";
import { watchClock } from "./watch-clock";
import { diskWatcher } from "./watch-disk";
import { watchDoubts } from "./watch-doubts";
import { eventWatcher } from "./watch-events";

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
