import { type Deployment, withDeployment } from "@/bench/harness/deployment";
import { FLEET_RUNS, hasNoRun, startLargeFleet, untilAllPaused, untilAllRunning } from "@/bench/harness/large-fleet";
import type { Figure, Measure } from "@/bench/harness/measure";
import { pollUntil } from "@/bench/harness/poll";
import { pressDuring } from "@/bench/harness/presses";
import { sized } from "@/bench/harness/quick";
import { MAX_IDS } from "@/lib/contract/shared/inputs";
import { endProcess } from "@/server/shared/child-process";
import { apiOf } from "@/test/support/api";

const LARGE_STATES = sized(500, 5);
const POLL_MS = 500;

async function duringRelease(deployment: Deployment, runs: number, what: string, runsPerSecond?: number) {
  const { id } = await deployment.client.pause({ all: true });
  await untilAllPaused(deployment, id, runs);
  const release = apiOf(deployment.server).post(`/holds/${id}/release`, { runsPerSecond });
  return pressDuring(
    deployment,
    what,
    release.then(() => untilAllRunning(deployment, POLL_MS)),
  );
}

async function killAll({ server, client }: Deployment): Promise<void> {
  for (;;) {
    const { items } = await client.list({ status: "queued", limit: MAX_IDS });
    if (items.length === 0) return;
    await apiOf(server).post("/runs/kill", { runIds: items.map(({ id }) => id), reason: "A benchmark" });
  }
}

async function withManyRuns(deployment: Deployment): Promise<Figure[]> {
  const workers = await startLargeFleet(deployment, { runs: FLEET_RUNS, agent: "ten-minute-call", workers: 1 });
  const runs = `${FLEET_RUNS} runs`;
  const released = await duringRelease(deployment, FLEET_RUNS, `${runs} are released`);
  const ramped = await duringRelease(deployment, FLEET_RUNS, `${runs} are released on a ramp`, 1000);
  for (const worker of workers) await endProcess(worker, "SIGKILL");
  await pollUntil("the worker to be lost", 20, async () => !(await hasNoRun(deployment, ["queued"])));
  const takenBack = pollUntil("its runs to be taken back", POLL_MS, () => hasNoRun(deployment, ["running"]));
  const lost = await pressDuring(deployment, `a worker with ${runs} is lost`, takenBack);
  return [released, ramped, lost, await pressDuring(deployment, `${runs} are killed`, killAll(deployment))];
}

async function withLargeStates(deployment: Deployment): Promise<Figure> {
  await Promise.all([deployment.addWorker(), deployment.addWorker()]);
  await deployment.startRuns(LARGE_STATES, "large-state");
  await pollUntil("every state to be stored", POLL_MS, async () =>
    (await deployment.client.list({ limit: LARGE_STATES })).items.every(({ inFlight }) => inFlight.length > 0),
  );
  return duringRelease(deployment, LARGE_STATES, `${LARGE_STATES} runs of 1 MB are released`);
}

export const busy: Measure = {
  name: "busy",
  async run(database) {
    const env = { PAUSEPOINT_WORKER_TIMEOUT_MS: sized("15000", "2000") };
    return [
      ...(await withDeployment({ database, env }, withManyRuns)),
      await withDeployment({ database }, withLargeStates),
    ];
  },
};
