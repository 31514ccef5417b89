import { setTimeout } from "node:timers/promises";
import { type BaseCheckpointSaver, DeltaValue, END, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { z } from "zod";
import { append, newMessage, WAIT_MS, type Workload } from "@/bench/contest/workload";

function loop(body: (run: string, step: number) => Promise<void>, checkpointer: BaseCheckpointSaver) {
  return new StateGraph(new StateSchema({ step: z.number() }))
    .addNode("work", async ({ step }, { configurable }) => {
      await body(String(configurable?.thread_id), step);
      return { step: step + 1 };
    })
    .addEdge(START, "work")
    .addEdge("work", "work")
    .compile({ checkpointer });
}

/** A DeltaValue is what LangGraph offers for a list that grows. A plain reducer stores all of it at every step. */
function transcript(steps: number, checkpointer: BaseCheckpointSaver) {
  const messages = new DeltaValue(
    z.array(z.string()).default(() => []),
    { inputSchema: z.string(), reducer: (current, added) => [...current, ...added] },
  );
  return new StateGraph(new StateSchema({ step: z.number(), messages }))
    .addNode("reply", ({ step }) => ({ step: step + 1, messages: newMessage() }))
    .addEdge(START, "reply")
    .addConditionalEdges("reply", ({ step }) => (step < steps ? "reply" : END))
    .compile({ checkpointer });
}

export function graphFor(workload: Workload, checkpointer: BaseCheckpointSaver) {
  switch (workload.kind) {
    case "empty":
      return loop(async () => {}, checkpointer);
    case "effect":
      return loop((run, step) => append({ run, step }), checkpointer);
    // A drain waits for the node under way in either case, so a second node would only add a checkpoint.
    case "call-then-effect":
    case "slow-effect":
      return loop((run, step) => setTimeout(WAIT_MS).then(() => append({ run, step })), checkpointer);
    case "transcript":
      return transcript(workload.steps, checkpointer);
  }
}
