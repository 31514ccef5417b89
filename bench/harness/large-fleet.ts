import type { RunStatus } from "pausepoint/sdk";
import type { Deployment } from "./deployment";
import { pollUntil } from "./poll";
import { sized } from "./quick";

export const FLEET_RUNS = sized(10_000, 200);
const WORKERS = sized(10, 2);

/**
 * These are polled in the order in which a run passes through them, so that a run cannot be missed by changing status
 * between two requests.
 */
const notRunningYet: RunStatus[] = ["paused", "queued", "resuming"];

export function untilAllRunning({ client }: Deployment): Promise<number> {
  return pollUntil("every run to be running", 100, async () => {
    for (const status of notRunningYet) if ((await client.list({ status, limit: 1 })).items.length > 0) return false;
    return true;
  });
}

/** Runs that each take a step every 10 s. */
export async function startLargeFleet(deployment: Deployment): Promise<void> {
  await deployment.startRuns(FLEET_RUNS, "steady");
  const hold = await deployment.client.pause({ all: true });
  for (let count = 0; count < WORKERS; count++) await deployment.addWorker();
  await deployment.client.resume(hold.id);
  await untilAllRunning(deployment);
}
