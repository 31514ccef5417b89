import { randomUUID } from "node:crypto";
import { isGraphDrained, RunControl } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { openChannel } from "./channel";
import { graphFor } from "./graphs";

const url = process.env.DATABASE_URL as string;
const checkpointer = PostgresSaver.fromConnString(url);
await checkpointer.setup();

let graph: ReturnType<typeof graphFor>;
let threads: string[] = [];
let controls: RunControl[] = [];

/** With `null`, each thread goes on from its checkpoint. */
async function invokeAll(input: { step: number } | null): Promise<void> {
  controls = threads.map(() => new RunControl());
  const invoke = (thread_id: string, index: number) =>
    graph
      .invoke(input, { configurable: { thread_id }, control: controls[index], durability: "sync", recursionLimit: 1e9 })
      .catch((error) => {
        if (!isGraphDrained(error)) throw error;
      });
  await Promise.all(threads.map(invoke));
  await channel.send("reports", "idle");
}

const channel = await openChannel(url, "commands", (command) => {
  if (command.type === "drain") for (const control of controls) control.requestDrain();
  if (command.type === "resume") void invokeAll(null);
  if (command.type === "start") {
    graph = graphFor(command.workload, checkpointer);
    threads = Array.from({ length: command.runs }, () => randomUUID());
    void invokeAll({ step: 0 });
  }
});
process.send?.("ready");
