import { setTimeout } from "node:timers/promises";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { append, newMessage, WAIT_MS } from "@/bench/contest/workload";
import { APPLICATION, QUEUE } from "./names";

function loop(name: string, body: (run: string, step: number) => Promise<void>): void {
  const workflow = async () => {
    for (let step = 0; ; step++) await body(DBOS.workflowID as string, step);
  };
  DBOS.registerWorkflow(workflow, { name });
}

loop("empty", () => DBOS.runStep(async () => {}, { name: "nothing" }));

loop("effect", (run, step) => DBOS.runStep(() => append({ run, step }), { name: "append" }));

// Two steps, so that a cancellation during the wait keeps the effect from starting.
loop("call-then-effect", async (run, step) => {
  await DBOS.runStep(() => setTimeout(WAIT_MS), { name: "think" });
  await DBOS.runStep(() => append({ run, step }), { name: "append" });
});

loop("slow-effect", (run, step) =>
  DBOS.runStep(() => setTimeout(WAIT_MS).then(() => append({ run, step })), { name: "append" }),
);

// DBOS stores each step's output and rebuilds the transcript by replay.
async function transcript({ steps }: { steps: number }): Promise<number> {
  const messages: string[] = [];
  while (messages.length < steps) messages.push(await DBOS.runStep(async () => newMessage(), { name: "reply" }));
  return messages.length;
}
DBOS.registerWorkflow(transcript, { name: "transcript" });

DBOS.setConfig({
  name: APPLICATION,
  systemDatabaseUrl: process.env.DATABASE_URL,
  enableOTLP: false,
  tracingEnabled: false,
  logLevel: "error",
});
await DBOS.launch();
// The default of a second would only make the benchmark longer: no figure includes the wait in the queue.
await DBOS.registerQueue(QUEUE, { minPollingIntervalMs: 100 });
process.send?.("ready");
