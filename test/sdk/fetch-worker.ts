import "./adapters/support/require";
import { asEffect, createWorker, defineAgent, pausableFetch } from "pausepoint/sdk";
import { ask, named } from "@/test/support/agents/outside";
import { toolLoop } from "@/test/support/provider-loops";

const apiKey = process.env.MODEL_KEY;
const refund = asEffect("refund", ({ order, note }) => ask("POST", `/do/refund?key=${order} ${note}`));

const helpDesk = defineAgent({
  name: named("help-desk"),
  run: ({ format, origin }, ctx) =>
    toolLoop(format, { origin, apiKey, fetch: pausableFetch }, { stream: true, refund, onText: ctx.emit }),
});

const refused = defineAgent({
  name: named("refused"),
  retry: { attempts: 1 },
  async run({ origin }) {
    const response = await pausableFetch(`${origin}/?key=${apiKey}`, { headers: { "x-api-key": apiKey } });
    throw new Error(`${response.url} ${[...response.headers]} ${await response.text()}`);
  },
});

await createWorker({ agents: [helpDesk, refused] }).start();
process.send?.("ready");
