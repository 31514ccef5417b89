import { isUnavailable } from "@/db/errors";
import { Presence } from "@/lib/domain/presence";
import { reviewRuns } from "@/lib/services/runs/review";
import type { Job } from "./runner";

/** There are several passes a second, so a longer gap is an outage. */
const OUTAGE_MS = 2000;

export function reviewRunsJob(everyMs: number): Job {
  const presence = new Presence(OUTAGE_MS);
  return {
    name: "review runs",
    everyMs,
    wakeOn: "runs",
    async run(services) {
      try {
        await reviewRuns(services, presence);
      } catch (error) {
        if (isUnavailable(error)) presence.interrupt();
        throw error;
      }
    },
  };
}
