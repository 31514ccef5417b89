import { eventWatcher } from "@/lib/services/alerts/watch-events";
import { tallyEvents } from "@/lib/services/assurance/trust/tally";
import { usageAdder } from "@/lib/services/engine/usage/add-up";
import type { Services } from "@/lib/services/shared/context";
import { applyRetention } from "@/lib/services/upkeep/retention/apply";

/** One pass of retention, after the jobs that it waits for have read the event log. */
export async function readEventsAndRetain(services: Services): Promise<void> {
  await tallyEvents(services);
  await eventWatcher()(services);
  await usageAdder()(services);
  await applyRetention(services);
}
