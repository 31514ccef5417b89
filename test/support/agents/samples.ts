/** A worker for the sample agents, the faulty ones included. */
import { createWorker } from "pausepoint/sdk";
import { sampleAgents } from "@/examples/catalogue";
import { Receiver } from "@/examples/receiver/client";

const { RECEIVER_URL, UPGRADED } = process.env;
const worker = createWorker({
  agents: sampleAgents(new Receiver(RECEIVER_URL), { faults: true, upgraded: Boolean(UPGRADED) }),
});
await worker.start();
process.once("SIGTERM", () => worker.stop().then(() => process.exit(0)));
process.send?.("ready");
