/** What the walks of runs' and holds' states share: the services on a real database, and a worker for one simple agent. */
import { waysOfRun } from "@/lib/domain/engine/ways/run-ways";
import { getRun } from "@/lib/services/engine/runs/read";
import { getRecovery } from "@/lib/services/engine/runs/recovery";
import { startRun } from "@/lib/services/engine/runs/start";
import { createDatabase, servicesOn } from "@/test/support/database";
import { serviceWorker } from "@/test/support/service-worker";
import { intent, stopped } from "@/test/support/simulation/engine";

export const AGENT = "walker";

export async function openStage() {
  const db = await (await createDatabase()).open();
  const ann = { ...servicesOn(db), actor: { kind: "user", id: "ann", name: "Ann", role: "admin" } };
  const worker = await serviceWorker(ann, [AGENT]);
  /** How the worker reports on each run that it has been given. */
  const senders = new Map();

  async function claim() {
    for (const { assignment, send } of await worker.claim()) {
      senders.set(assignment.runId, send);
      if ("input" in assignment.from) await send({ type: "checkpoint", cause: "init", state: "0", version: 1 });
    }
  }

  async function look(runId: string) {
    const run = { ...(await getRun(ann, { runId })), ...(await getRecovery(ann, { runId })) };
    return { run, ways: waysOfRun(run) };
  }

  const send = (runId: string, item) => senders.get(runId)(item);

  const fail = (runId: string, error, ...escapedKeys: string[]) =>
    send(runId, { type: "step_failed", error: { name: error.name, message: error.message }, escapedKeys });

  /**
   * Does what the SDK would for an agent with one step, which waits for `wait` if there is one, pays, and catches no
   * error. It ends when the run has left the worker.
   */
  async function work(runId: string, wait?) {
    for (const item of [...(wait ? [wait] : []), intent("pay")]) {
      let answer = await send(runId, item);
      if (answer.type === "admitted") {
        const end = { operationId: answer.operationId, outcome: { value: "1" }, durationMs: 0 };
        answer = await send(runId, { type: "effect_ended", ...end });
      }
      if (answer.remainingMs === 0 && (await look(runId)).run.status !== "pausing")
        answer = await send(runId, { type: "wait_elapsed", key: item.key });
      if (answer.type !== "settled") return send(runId, stopped(answer.type === "pending" ? "park" : "pause"));
      if ("error" in answer.outcome) return fail(runId, JSON.parse(answer.outcome.error), item.key);
    }
    return send(runId, { type: "done", result: "1" });
  }

  const start = async () => (await startRun(ann, { agent: AGENT })).id;
  return { db, ann, claim, look, send, fail, work, start };
}
