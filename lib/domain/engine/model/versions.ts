import type { RunRecord, WorkerAgent, WorkerRecord } from "./records";

export type RunKind = Pick<RunRecord, "agent" | "version" | "journalEffects">;

/**
 * Whether a worker with this version of the agent can take the run. A newer version must be able to migrate the state.
 * If the step under way has done effects, the newer version must also declare that it can replay them.
 */
export function canLoad(agent: WorkerAgent, run: RunKind): boolean {
  if (agent.name !== run.agent) return false;
  if (run.version === null || run.version === agent.version) return true;
  return agent.migratesFrom.includes(run.version) && (run.journalEffects === 0 || agent.replays.includes(run.version));
}

export function whyUnloadable(offered: WorkerAgent[], run: RunKind): string {
  const own = offered.filter(({ name }) => name === run.agent);
  const versions = [...new Set(own.map(({ version }) => version))].join(", ");
  if (own.some((agent) => canLoad(agent, { ...run, journalEffects: 0 }))) {
    return `Its step did effects under version ${run.version}, and version ${versions} does not replay those. Connect a worker of version ${run.version} to finish the step, or discard its journal.`;
  }
  return `Its state is of version ${run.version}, and the connected workers run version ${versions} with no migration from it. Connect a worker that can load it.`;
}

export function versionOn(worker: Pick<WorkerRecord, "agents">, agent: string): number | undefined {
  return worker.agents.find(({ name }) => name === agent)?.version;
}

/** Names the code that a worker runs for an agent. */
export function codeOf(worker: Pick<WorkerRecord, "agents" | "build">, agent: string): string {
  return `${versionOn(worker, agent)}/${worker.build ?? ""}`;
}
