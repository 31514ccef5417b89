/** What the examples share: a shop with slow systems, a model, and a worker that runs one conversation. */
import { setTimeout as delay } from "node:timers/promises";
import { type AgentRef, createClient, createWorker } from "pausepoint/sdk";
import { type Reply, roundsIn } from "./stand-in/conversation.ts";
import { startStandInModel } from "./stand-in/server.ts";

/** Multiplies every duration. The default leaves time to press Pause. */
const pace = Number(process.env.PACE ?? 1);
const orders = ["A-1", "A-2"];
const refunded = new Set<string>();

export const instructions = "You work at a shop's help desk. Look up each order before you refund it.";

export async function lookUpOrder(order: string) {
  await delay(1000 * pace);
  return { order, cents: 1250, status: "lost in the post" };
}

export async function refundOrder(order: string, idempotencyKey: string = crypto.randomUUID()) {
  await delay(4000 * pace);
  if (!refunded.has(idempotencyKey)) console.log(`Refunded ${order}`);
  refunded.add(idempotencyKey);
  return `Refunded ${order}`;
}

/** OpenAI if OPENAI_API_KEY is set, and otherwise the stand-in. */
export async function connectModel(refundDesk?: string) {
  const { OPENAI_API_KEY: apiKey, OPENAI_MODEL: model = "gpt-4.1-mini" } = process.env;
  return apiKey ? { model, client: { apiKey, baseURL: undefined }, close() {} } : connectStandIn(refundDesk);
}

/** `refundDesk` names a handoff for it to make first. */
export async function connectStandIn(refundDesk?: string) {
  const forEachOrder = (tool: string) => ({ calls: orders.map((order) => ({ tool, input: { order } })) });
  const replies: Reply[] = [
    ...(refundDesk ? [{ calls: [{ tool: refundDesk, input: {} }] }] : []),
    forEachOrder("look_up"),
    forEachOrder("refund"),
  ];
  const { baseURL, close } = await startStandInModel({
    reply: (transcript) => delay(3000 * pace, replies[roundsIn(transcript)] ?? { text: "Both orders are refunded." }),
  });
  return { model: "stand-in", client: { apiKey: "none", baseURL }, close };
}

/** Reads PAUSEPOINT_URL and PAUSEPOINT_TOKEN. */
export async function runOnce<Result>(agent: AgentRef<unknown, Result>): Promise<Result> {
  const worker = createWorker({ agents: [agent] });
  const client = createClient();
  await worker.start();
  try {
    const run = await client.start(agent, `Orders ${orders.join(" and ")} never came. Please refund them.`);
    console.log(`Started ${run.id}. Pause and resume it in the dashboard.`);
    return await client.result(run.id);
  } finally {
    await worker.stop();
  }
}
