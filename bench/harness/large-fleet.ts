import type { ChildProcess } from "node:child_process";
import type { RunStatus } from "pausepoint/sdk";
import type { Deployment } from "./deployment";
import { pollUntil } from "./poll";
import { sized } from "./quick";

export const FLEET_RUNS = sized(10_000, 200);

export interface FleetShape {
  runs: number;
  agent: string;
  workers: number;
}

/** Runs that each take a step every 10 s. */
const steadyFleet: FleetShape = { runs: FLEET_RUNS, agent: "steady", workers: sized(10, 2) };

/**
 * These are polled in the order in which a run passes through them, so that a run cannot be missed by changing status
 * between two requests.
 */
const notRunningYet: RunStatus[] = ["paused", "queued", "resuming"];

export async function hasNoRun({ client }: Deployment, statuses: RunStatus[]): Promise<boolean> {
  for (const status of statuses) if ((await client.list({ status, limit: 1 })).items.length > 0) return false;
  return true;
}

export function untilAllRunning(deployment: Deployment, everyMs = 100): Promise<number> {
  return pollUntil("every run to be running", everyMs, () => hasNoRun(deployment, notRunningYet));
}

/** The list is asked first, because counting the hold's runs at each poll would itself slow the pause. */
export function untilAllPaused(deployment: Deployment, holdId: string, runs: number, everyMs = 100): Promise<number> {
  return pollUntil(
    "every run to be paused",
    everyMs,
    async () =>
      (await hasNoRun(deployment, ["pausing"])) && (await deployment.client.hold(holdId)).counts.paused === runs,
  );
}

/** On PostgreSQL it starts one run and copies its rows, because starting 100,000 one by one takes ten minutes. */
async function startMany({ server, startRuns }: Deployment, { runs, agent }: FleetShape): Promise<void> {
  if (server.database.kind === "embedded") return void (await startRuns(runs, agent));
  const [runId] = await startRuns(1, agent);
  for (const [table, column] of [
    ["payloads", "run_id"],
    ["runs", "id"],
  ]) {
    await server.database.sql(`
      insert into ${table} select copy.* from ${table} original, generate_series(2, ${runs}) n,
        jsonb_populate_record(original, jsonb_build_object('${column}', md5('${runId}' || n)::uuid)) copy
      where original.${column} = '${runId}'`);
  }
}

/** Gives the workers, once each has its share of the runs and all of those are running. */
export async function startLargeFleet(deployment: Deployment, shape = steadyFleet): Promise<ChildProcess[]> {
  await startMany(deployment, shape);
  const hold = await deployment.client.pause({ all: true });
  const workers: ChildProcess[] = [];
  const env = { SLOTS: String(Math.ceil(shape.runs / shape.workers)) };
  while (workers.length < shape.workers) workers.push(await deployment.addWorker(undefined, env));
  await untilAllPaused(deployment, hold.id, shape.runs, 500);
  await deployment.client.resume(hold.id);
  await untilAllRunning(deployment, 500);
  return workers;
}
