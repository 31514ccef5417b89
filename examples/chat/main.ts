/** The example chat: a worker and a web server. It reads PAUSEPOINT_URL, PAUSEPOINT_TOKEN and CHAT_PORT. */
import { setTimeout as delay } from "node:timers/promises";
import { createClient, createWorker } from "pausepoint/sdk";
import { stopWhenAsked } from "../support/lifetime.ts";
import { AGENT, shopChat } from "./agent.ts";
import { standInModel } from "./model.ts";
import { bundlePage, startWeb } from "./web.ts";

const agent = shopChat(standInModel(), async (order) => {
  await delay(2000);
  console.log(`Refunded ${order}`);
  return `Refunded ${order}`;
});
const worker = createWorker({ agents: [agent] });
stopWhenAsked(() => worker.stop());
await worker.start();

const { url } = await startWeb(createClient(), await bundlePage(), Number(process.env.CHAT_PORT ?? 0));
console.log(`Chat at ${url}. While it answers, pause the agent ${AGENT} in the dashboard.`);
