import { unfinishedStatuses } from "@/lib/domain/engine/views/dashboard";
import type { Job } from "@/lib/services/shared/job";
import type { RunSummary } from "@/sdk/src/protocol";
import type { Api } from "@/server/shared/api-client";

/** Long enough to see what a repair did, before the next banner appears. */
const BETWEEN_INCIDENTS_MS = 10_000;

async function runsOf(api: Api, agent: string): Promise<RunSummary[]> {
  const { items } = await api.call("listRuns", { agent, status: unfinishedStatuses });
  return items.filter(({ isDrill }) => !isDrill);
}

/** A run that has been paused in its work is left alone: it has had its incident, and may be in an operator's hands. */
const isUnused = ({ pause }: RunSummary) => pause === null || pause.idle;

const isReadyIn = (run: RunSummary, kind: "call" | "effect") =>
  isUnused(run) && run.holdIds.length === 0 && run.inFlight[0]?.kind === kind;

/**
 * Keeps an overdue pause on screen. Once the last one has been dealt with, it pauses a run of `stuck-job` in its hung
 * effect. It starts that run itself if the last one is still there, blocked or paused.
 */
export function overduePauseJob(api: Api): Job {
  let lastSeenAt = Number.NEGATIVE_INFINITY;
  return {
    name: "demo overdue pause",
    everyMs: 1000,
    async run() {
      const agent = "stuck-job";
      const runs = await runsOf(api, agent);
      if (runs.some(({ status }) => status === "pausing")) lastSeenAt = performance.now();
      if (performance.now() - lastSeenAt < BETWEEN_INCIDENTS_MS) return;

      if (runs[0] && !runs.some(isUnused)) await api.call("startRun", { agent, input: {}, labels: runs[0].labels });
      const stuck = runs.find((run) => isReadyIn(run, "effect"));
      if (stuck) {
        const reason = "The demo paused this run in an effect that has hung. Abort the effect, or kill the run.";
        await api.call("placeHold", { scope: { runIds: [stuck.id] }, reason });
      }
    },
  };
}

/** Keeps a wrong payment held at the gate: it pauses each run of `wrong-amount` before it pays, and advances it. */
export function heldEffectJob(api: Api): Job {
  const toAdvance = new Set<string>();
  return {
    name: "demo held effect",
    everyMs: 1000,
    async run() {
      for (const run of await runsOf(api, "wrong-amount")) {
        if (isReadyIn(run, "call")) {
          const reason = "The demo paused this run before a wrong payment. Reject it, and send the right amount.";
          await api.call("placeHold", { scope: { runIds: [run.id] }, reason });
          toAdvance.add(run.id);
        } else if (run.status === "paused" && toAdvance.delete(run.id) && run.heldEffects === 0) {
          await api.call("advanceRun", { runId: run.id });
        }
      }
    },
  };
}
