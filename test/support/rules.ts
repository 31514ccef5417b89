import { createRule } from "@/lib/services/engine/rules/change";
import { listTrips } from "@/lib/services/engine/rules/read";
import { getRun } from "@/lib/services/engine/runs/read";
import { firstCheckpoint, intent } from "./bare-worker";
import { openEngine } from "./engine";

/** `openEngine`, with runs whose operations a test plays one at a time. */
export async function openEngineWithRules() {
  const engine = await openEngine();
  const { caller, worker } = engine;
  let keys = 0;

  function play(taken) {
    const { runId } = taken;
    let current = taken;
    const send = (item) => current.send(item);
    return {
      runId,
      send,
      partWith: (...items) => current.partWith(...items),
      /** Asks for an effect, and ends it if it is admitted. Gives the type of the gate's answer. */
      async effect(label: string, details?: unknown, { key = `key-${++keys}`, fails = false, ...end } = {}) {
        const answer = await send({ ...intent(key), label, details: JSON.stringify(details) });
        const outcome = fails ? { error: '{"name":"Error","message":"refused"}' } : { value: String(++keys) };
        if (answer.type === "admitted")
          await send({ type: "effect_ended", operationId: answer.operationId, outcome, durationMs: 1, ...end });
        return answer.type;
      },
      /** Its duration covers any time since the run's last operation, so a busy machine does not make it look like polling. */
      call: (label: string, { details, result = "same", key = `key-${++keys}`, ...rest } = {}) =>
        send({
          ...{ type: "call_ended", key, label, durationMs: 600_000, details: JSON.stringify(details) },
          outcome: { value: JSON.stringify(result) },
          ...rest,
        }),
      stop: () =>
        send({ type: "stopped", cause: "pause", sinceSignalMs: 0, drainMs: 0, abortedCalls: 0, abortedCallMs: 0 }),
      /** Takes the run again after a release. */
      async takeAgain() {
        await engine.sync();
        current = (await worker.claim()).find((each) => each.runId === runId);
      },
      read: () => getRun(caller, { runId }),
    };
  }

  return {
    ...engine,
    rule: (when, { scope = { all: true }, mode = "pause" } = {}) =>
      createRule(caller, { name: "Limit", scope, when, mode }),
    trips: async (ruleId: string) => (await listTrips(caller, { ruleId })).items,
    start: async (count = 1) => (await engine.runningRuns(count)).map(play),
    async spawnFrom(parent) {
      await parent.send({ type: "spawn", key: `key-${++keys}`, agent: "refunds", input: "null" });
      const [child] = await worker.claim();
      await child.send(firstCheckpoint);
      return play(child);
    },
  };
}

/** How many effects are admitted before the first that is held. */
export async function admittedUntilHeld(ask: (index: number) => Promise<string>, most = 30): Promise<number> {
  let admitted = 0;
  while (admitted < most && (await ask(admitted)) === "admitted") admitted += 1;
  return admitted;
}
