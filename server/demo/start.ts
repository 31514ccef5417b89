import { join } from "node:path";
import { fleet, pythonRun } from "@/examples/fleet";
import { DEFAULT_PROJECT } from "@/lib/contract/shared/codes";
import { newSecret } from "@/lib/services/access/auth/secret";
import { Transport } from "@/sdk/src/http/transport";
import type { DashboardMode } from "@/server/http/dashboard";
import { Api } from "@/server/shared/api-client";
import { runJob } from "@/server/shared/run-job";
import { readSettings } from "@/server/shared/settings";
import { createWakeBus } from "@/server/shared/wake-bus";
import { startServer } from "@/server/start";
import { resetDemoAccess, signInLinkRoutes } from "./access";
import { startAttachedAgents } from "./attached";
import { demoDrillsJob } from "./drills";
import { heldEffectJob, overduePauseJob } from "./incidents";
import { startPythonAgent } from "./python";
import { addRunawayRule, setMissingPrices } from "./rules";
import { openStaging, STAGING, stagingRuns } from "./staging";
import { supervise } from "./supervise";
import { topUpJob } from "./top-up";

export interface DemoOptions {
  faults: boolean;
  dashboard: DashboardMode;
}

/**
 * Each worker's flags under `--faults`. The second worker runs a later version of the agents, so a run that moves to it
 * has its state migrated.
 */
const faultFlagsOf = { "worker-1": ["--faults"], "worker-2": ["--faults", "--upgraded"] };

export async function startDemo({ faults, dashboard }: DemoOptions) {
  const { env } = process;
  const dataDir = env.PAUSEPOINT_DATA_DIR ? join(env.PAUSEPOINT_DATA_DIR, "demo") : ".pausepoint-demo";
  // The shell may be set up for a real server. The demo must not use that server's data, or listen on the network.
  const settings = readSettings({
    PAUSEPOINT_LOG_LEVEL: "warn",
    ...env,
    HOST: "127.0.0.1",
    DATABASE_URL: undefined,
    PAUSEPOINT_PUBLIC_URL: undefined,
    PAUSEPOINT_DATA_DIR: dataDir,
  });
  const password = newSecret();
  const server = await startServer(settings, { dashboard, demoRoutes: signInLinkRoutes(password) });
  const { services } = server;
  const url = services.publicUrl;
  const { adminToken, workerToken } = await resetDemoAccess(services, password);
  const staging = await openStaging(services);

  // A restarted receiver takes the first one's port, since that is the port that the workers were given.
  let receiverUrl = "";
  const receiver = await supervise({
    name: "receiver",
    bundle: "demo-receiver.js",
    args: () => ["--dir", join(dataDir, "receiver"), "--port", URL.parse(receiverUrl)?.port ?? "0"],
  });
  receiverUrl = receiver.ready.url ?? "";

  const envOf = (project: string, token: string) => ({
    PAUSEPOINT_URL: url,
    PAUSEPOINT_TOKEN: token,
    PAUSEPOINT_PROJECT: project,
    RECEIVER_URL: receiverUrl,
  });
  const startWorker = (name: string, project: string, token: string, flags: string[] = []) =>
    supervise({
      name,
      bundle: "demo-worker.js",
      args: () => flags,
      env: { WORKER_NAME: name, ...envOf(project, token) },
    });
  const api = new Api(new Transport({ url, token: adminToken }));
  const agents = await Promise.all([
    startPythonAgent(api, envOf(DEFAULT_PROJECT, workerToken)),
    ...Object.entries(faultFlagsOf).map(([name, flags]) =>
      startWorker(name, DEFAULT_PROJECT, workerToken, faults ? flags : []),
    ),
    startWorker("staging-worker", STAGING, staging.workerToken),
    startAttachedAgents(envOf(DEFAULT_PROJECT, workerToken)),
  ]);
  const [pythonWorker] = agents;
  const plan = [...fleet({ faults }), ...(pythonWorker ? [pythonRun] : [])];

  const stopping = new AbortController();
  // The shortest age, so that the run which never ends is seen to be trimmed.
  await api.call("configureTrimming", { enabled: true, keepHours: 1, reason: "The demo keeps an hour of history." });
  await addRunawayRule(api);
  for (const project of [DEFAULT_PROJECT, STAGING])
    await setMissingPrices(new Api(new Transport({ url, token: adminToken, project })));
  const jobs = [
    topUpJob(api, plan),
    demoDrillsJob(api, plan),
    ...(faults ? [overduePauseJob(api), heldEffectJob(api)] : []),
  ].map((job) => runJob(job, services, createWakeBus(), stopping.signal));
  const shop = new Api(new Transport({ url, token: staging.clientToken }));
  jobs.push(runJob(topUpJob(shop, stagingRuns), staging.services, createWakeBus(), stopping.signal));

  return {
    log: services.log,
    url,
    adminToken,
    dataDir,
    signInUrl: `${url}/demo?token=${password}`,
    ledgerUrl: `${receiverUrl}/ledger`,
    /**
     * The agents stop first, because they need the receiver to finish their effects and the server to hand back their
     * runs.
     */
    async stop() {
      stopping.abort();
      await Promise.all([...jobs, ...agents.map((each) => each?.stop())]);
      await Promise.all([receiver.stop(), server.stop()]);
    },
  };
}
