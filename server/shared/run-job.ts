import { setTimeout as rest } from "node:timers/promises";
import { isUnavailable } from "@/db/errors";
import type { Services } from "@/lib/services/shared/context";
import type { Job } from "@/lib/services/shared/job";
import type { Hub } from "./hub";

const LONGEST_WAIT_MS = 10_000;

async function letPausePass({ traffic }: Services, shutdown: AbortSignal): Promise<void> {
  const giveUpAt = performance.now() + LONGEST_WAIT_MS;
  while (traffic.isPausing && performance.now() < giveUpAt && !shutdown.aborted) await rest(100);
}

/** Runs a job now and then again, never twice at once. Resolves after `shutdown`, when its last pass has ended. */
export async function runJob(job: Job, services: Services, hub: Hub, shutdown: AbortSignal): Promise<void> {
  let woken = false;
  let isWaitingOutOutage = false;
  let endRest = () => {};
  const wake = () => {
    woken = true;
    endRest();
  };
  const unsubscribe = job.wakeOn && hub.subscribe(job.wakeOn, wake);
  shutdown.addEventListener("abort", wake, { once: true });

  while (!shutdown.aborted) {
    if (job.canWait) await letPausePass(services, shutdown);
    woken = false;
    try {
      await job.run(services, shutdown);
      isWaitingOutOutage = false;
    } catch (error) {
      // Jobs run several times a second, and the log may be on the very disk that is full.
      if (!isWaitingOutOutage || !isUnavailable(error)) services.log.error({ error, job: job.name }, "job failed");
      isWaitingOutOutage = isUnavailable(error);
    }
    // A wake during the pass may concern rows that the pass had already read, so it earns another.
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, woken ? 0 : job.everyMs);
      endRest = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
  unsubscribe?.();
}
