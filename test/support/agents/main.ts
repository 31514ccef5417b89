import { createWorker } from "pausepoint/sdk";
import { catchers } from "./catchers";
import { stepAgents } from "./steps";
import { versioned } from "./versions";
import { waitAgents } from "./waits";

const { CONCURRENCY = "100", BUILD, NAME } = process.env;
const worker = createWorker({
  agents: [...stepAgents, ...waitAgents, ...catchers, versioned],
  concurrency: Number(CONCURRENCY),
  build: BUILD,
  name: NAME,
});
await worker.start();
// No exit: the process must end because the worker has left nothing behind.
process.once("SIGTERM", () => worker.stop());
process.send?.("ready");
