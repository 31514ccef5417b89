import { deliverAlerts } from "@/lib/services/alerts/deliver";
import { raiseAlerts } from "@/lib/services/alerts/raise";
import { watchClock } from "@/lib/services/alerts/watch-clock";
import { watchDoubts } from "@/lib/services/alerts/watch-doubts";
import { eventWatcher } from "@/lib/services/alerts/watch-events";
import type { Job } from "./runner";

const EVERY_MS = 1000;
const watchEvents = eventWatcher();

export const alertJobs: Job[] = [
  {
    name: "raise alerts",
    everyMs: EVERY_MS,
    async run(services) {
      await watchEvents(services);
      await watchClock(services);
      await watchDoubts(services);
      await raiseAlerts(services);
    },
  },
  { name: "deliver alerts", everyMs: EVERY_MS, run: deliverAlerts },
];
