import { eventWatcher } from "@/lib/services/alerts/watch-events";
import { tallyEvents } from "@/lib/services/assurance/trust/tally";
import type { Services } from "@/lib/services/shared/context";
import { applyRetention } from "@/lib/services/upkeep/retention/apply";

/** One pass of retention, after the jobs that it waits for have read the event log. */
export async function readEventsAndRetain(services: Services): Promise<void> {
  await tallyEvents(services);
  await eventWatcher()(services);
  await applyRetention(services);
}
