import "./require";
import { createWorker } from "pausepoint/sdk";
import { frameworksAt } from "./frameworks";

const urls = JSON.parse(process.env.WORLD);
const agents = frameworksAt(urls).oneOfEach.map(([name, make]) =>
  make().adapted({ name, tools: { look: { readOnly: true } } }),
);
await createWorker({ agents, concurrency: 1000 }).start();
process.send?.("ready");
