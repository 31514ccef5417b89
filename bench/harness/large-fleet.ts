import type { RunStatus } from "pausepoint/sdk";
import { pollUntil } from "./poll";
import { sized } from "./quick";
import type { Rig } from "./rig";

export const FLEET_RUNS = sized(10_000, 200);
const WORKERS = sized(10, 2);

/** In the order in which a run passes through them, so that none slips between two looks. */
const notRunningYet: RunStatus[] = ["paused", "queued", "resuming"];

export function untilAllRunning({ client }: Rig): Promise<number> {
  return pollUntil("every run to be running", 100, async () => {
    for (const status of notRunningYet) if ((await client.list({ status, limit: 1 })).items.length > 0) return false;
    return true;
  });
}

/** Runs that each take a step every 10 s. */
export async function startLargeFleet(rig: Rig): Promise<void> {
  await rig.startRuns(FLEET_RUNS, "steady");
  const hold = await rig.client.pause({ all: true });
  for (let count = 0; count < WORKERS; count++) await rig.addWorker();
  await rig.client.resume(hold.id);
  await untilAllRunning(rig);
}
