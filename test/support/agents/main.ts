import { createWorker } from "pausepoint/sdk";
import { catchers } from "./catchers";
import { spenders } from "./spenders";
import { stepAgents } from "./steps";
import { versioned } from "./versions";
import { waitAgents } from "./waits";

const { CONCURRENCY = "100", BUILD, NAME } = process.env;
const worker = createWorker({
  agents: [...stepAgents, ...waitAgents, ...catchers, ...spenders, versioned],
  concurrency: Number(CONCURRENCY),
  build: BUILD,
  name: NAME,
});
await worker.start();
// It never calls `process.exit`, so the process ends only if the stopped worker has left no timer or socket open.
process.once("SIGTERM", () => worker.stop());
process.send?.("ready");
