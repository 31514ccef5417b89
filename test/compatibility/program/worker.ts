// Written against 0.1.0, as a user's program would be. Do not change it to suit a later SDK.
import { createWorker } from "pausepoint-sdk";
import { dispatcher, locker, payer } from "./agents.ts";

const worker = createWorker({ agents: [payer, dispatcher, locker], concurrency: 10, build: "old" });
await worker.start();
process.once("SIGTERM", () => worker.stop());
process.send?.("ready");
