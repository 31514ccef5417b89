/** The other agents overrun their budgets and are never drilled, so only these could wrongly be called trusted. */
import type { Drill } from "@/lib/contract/assurance/drills";
import type { Ledger } from "../world/ledger";
import type { Operator } from "./operator";

const MOST_DRILLS = 5;

export interface PausedRun {
  agent: string;
  runId: string;
  holdId: string;
}

async function passDrill(operator: Operator, agent: string): Promise<void> {
  for (let drills = 1; ; drills++) {
    let drill = await operator.retrying((once) =>
      operator.api.post<Drill>("/drills", { agent, kind: "live", holdMs: 0 }, once),
    );
    while (drill.finishedAt === null) {
      await operator.rest(100);
      drill = await operator.retrying((once) => operator.api.get<Drill>(`/drills/${drill.id}`, once));
    }
    if (drill.status === "passed") return;
    if (drills === MOST_DRILLS) throw new Error(`${agent} passed no drill before the faults began: ${drill.summary}`);
  }
}

/** Before the faults: the agent earns its trust, and its run is put under a hold, where its lease is renewed for it. */
export async function drillAndPause(operator: Operator, agent: string): Promise<PausedRun> {
  const { id: runId } = await operator.retrying((once) => operator.client.start(agent, null, once));
  operator.observations.runs.set(runId, { team: "", messageIds: [], killAsked: true });
  await operator.watchRun(runId, ({ inFlight }) => inFlight.some(({ key }) => key === "think"));
  await passDrill(operator, agent);
  const holdId = await operator.hold({ runIds: [runId] });
  await operator.watchRun(runId, ({ status }) => status === "paused");
  await operator.lookAtTrust();
  return { agent, runId, holdId };
}

/** Lets the lease lapse, resumes the run, and at last kills it. Trust is read before and after each of these. */
export async function resumeInVain(
  operator: Operator,
  ledger: Ledger,
  { agent, runId, holdId }: PausedRun,
): Promise<void> {
  async function lookAtTrust(): Promise<void> {
    // The checker holds against a verdict only what the event stream had delivered before it was asked for.
    await operator.rest(500);
    await operator.lookAtTrust();
  }
  await lookAtTrust();
  ledger.lapseLockOf(agent);
  const { pause: first } = await operator.watchRun(runId, ({ status }) => status === "blocked");
  await lookAtTrust();
  await operator.release(holdId);
  await operator.watchRun(runId, ({ pause }) => pause?.id !== first?.id || pause?.releasedAt);
  await lookAtTrust();
  await operator.retrying((once) => operator.client.kill(runId, { ...once, reason: "Chaos" }));
  await lookAtTrust();
}
