import { resolveEffect } from "@/lib/services/engine/effects/decide";
import { listEffects } from "@/lib/services/engine/effects/read";
import { placeHold } from "@/lib/services/engine/holds/place";
import { releaseHold } from "@/lib/services/engine/holds/release";
import { sendMessage } from "@/lib/services/engine/messages/send";
import { getRun } from "@/lib/services/engine/runs/read";
import { startRun } from "@/lib/services/engine/runs/start";
import { Execution } from "@/sdk/src/execution/execution";
import { realClock } from "@/sdk/src/support/time";
import { describeMoment } from "@/sdk/src/testing/points";
import { serviceWorker } from "@/test/support/service-worker";
import { waitFor } from "@/test/support/wait";

const LOST = { type: "revoked", reason: "lost" };

/** The engines give an effect's operation different ids, and the description of its end quotes that id. */
export const withoutId = (moment: string) => moment.replace(/(end of the effect) .*/, "$1");

/**
 * What one trial of `testResume` simulates, done on the real services and a real database. `plan` gives a disturbance, and
 * where it comes: in which agent, at which moment, and after how many earlier such moments. Gives the run once it can go
 * no further.
 */
export async function runRealTrial(caller, { agents, messages, world, plan }) {
  const executions = new Set<Execution>();
  const { id: runId } = await startRun(caller, { agent: agents[0].name });
  for (const body of messages) await sendMessage(caller, { runId, body });
  let isOver = false;
  let wasDisturbed = false;
  let hasGivenUp = false;

  /** Executes the agent's one run whenever it is ready, each agent on a worker of its own. */
  async function work(agent) {
    let worker = await serviceWorker(caller, [agent.name]);
    let timesMet = 0;
    function disturbanceAt(item) {
      const moment = describeMoment(item);
      if (!moment || agent.name !== plan?.agent || withoutId(moment) !== plan.moment) return undefined;
      if (timesMet++ !== plan.timesBefore) return undefined;
      wasDisturbed = true;
      return plan.disturbance;
    }
    for (;;) {
      const { run } = await waitFor("a run", async () =>
        isOver ? {} : (await worker.claim()).map((run) => ({ run }))[0],
      );
      if (!run) return;
      if (await execute(agent, run, disturbanceAt)) {
        await worker.leave();
        worker = await serviceWorker(caller, [agent.name]);
      }
      await settleAsOperator(run.assignment.runId);
      for (const other of executions) other.poke();
    }
  }

  /** Says whether the execution ended in a crash. */
  async function execute(agent, { assignment, send }, disturbanceAt): Promise<boolean> {
    let [hold, hasCrashed, lastSent] = [null, false, Promise.resolve()];
    function crash() {
      hasCrashed = true;
      execution.revoke("lost");
      return LOST;
    }
    async function deliver(item) {
      if (hasCrashed) return LOST;
      const disturbance = disturbanceAt(item);
      if (disturbance === "crash") return crash();
      if (disturbance === "pause") {
        hold = await placeHold(caller, { scope: { runIds: [assignment.runId] } });
        execution.signal("pause");
      }
      hasGivenUp ||= item.type === "step_failed" && item.retryInMs === undefined;
      const answer = await send(item);
      return disturbance === "crash_once_stored" ? crash() : answer;
    }
    const link = { send: (item) => (lastSent = lastSent.then(() => deliver(item))), note() {} };
    const env = {
      agents: new Map([[agent.name, agent]]),
      ignoreHosts: [],
      clock: realClock,
      report: (error) => world.log.push(error.message),
    };
    const execution = new Execution(assignment, env, link, async () => assignment);
    executions.add(execution);
    await execution.ended;
    await lastSent;
    executions.delete(execution);
    if (hold) await releaseHold(caller, { holdId: hold.id });
    return hasCrashed;
  }

  /** `testResume` stands in for "an operator who knows what happened", until the step has used up its attempts. */
  async function settleAsOperator(runId: string) {
    if (hasGivenUp || !(await getRun(caller, { runId })).blockers.some(({ code }) => code === "effect_unknown")) return;
    for (const { id: effectId, status, idempotencyKey } of (await listEffects(caller, { runId })).items) {
      const verdict = { happened: world.happened.has(idempotencyKey), result: world.happened.get(idempotencyKey) };
      if (status === "unknown") await resolveEffect(caller, { runId, effectId, ...verdict });
    }
  }

  const ending = waitFor("the run to end", async () => {
    const isFinal = hasGivenUp;
    const run = await getRun(caller, { runId });
    return (run.finishedAt || run.blockers.some(({ code }) => isFinal || code !== "effect_unknown")) && run;
  }).finally(() => {
    isOver = true;
  });
  const [run] = await Promise.all([ending, ...agents.map(work)]);
  return { run, wasDisturbed };
}
