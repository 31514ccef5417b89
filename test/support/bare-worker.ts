import { randomUUID } from "node:crypto";
import { listen } from "./event-stream";
import { waitFor } from "./wait";

/**
 * Registers a worker by plain HTTP requests, without the SDK, and starts one run for it. The test then sends the
 * protocol's items itself. It sends no heartbeats.
 */
export async function bareWorker(server, api, input = {}) {
  const workerId = randomUUID();
  const agent = `bare-${workerId}`;
  const agents = [{ name: agent, version: 1, migratesFrom: [], replays: [], secrets: [], settings: {} }];
  const registration = { protocol: 1, workerId, name: "bare", concurrency: 5, accepting: true, agents, runs: [] };
  const { connectionId } = await api.post("/workers", registration);
  const stream = await listen(server, `/workers/${workerId}/stream?connectionId=${connectionId}`);
  const { id: runId } = await api.post("/runs", { agent, input });
  const hears = (type: string) => waitFor(type, () => stream.received.find((message) => message.type === type));
  await waitFor("an assignment", () => stream.received.some(({ type }) => type === "assign" || type === "fetch"));
  let seq = 1;
  async function send(...items) {
    const runs = [{ runId, epoch: 1, firstSeq: seq, items }];
    seq += items.length;
    return (await api.post(`/workers/${workerId}/batch`, { runs, notes: [] })).runs[0].answers;
  }
  return { workerId, connectionId, agent, runId, stream, hears, send };
}

export const firstCheckpoint = { type: "checkpoint", cause: "init", state: "{}", version: 1 };

export function intent(key: string) {
  return { type: "effect_intent", key, kind: "effect", idempotent: false, reconcilable: false };
}
