import type { RunRecord, WorkerAgent } from "./records";

/** Older versions that the agent can take over: any that it migrates, but mid-step only those that it replays. */
export function olderVersionsLoaded(agent: WorkerAgent, journalHasEffects: boolean): number[] {
  return journalHasEffects
    ? agent.migratesFrom.filter((version) => agent.replays.includes(version))
    : agent.migratesFrom;
}

export function canLoad(agent: WorkerAgent, run: Pick<RunRecord, "agent" | "version" | "journalEffects">): boolean {
  if (agent.name !== run.agent) return false;
  if (run.version === null || run.version === agent.version) return true;
  return olderVersionsLoaded(agent, run.journalEffects > 0).includes(run.version);
}

/** Names the code that a worker runs for an agent. */
export function codeIdentity(version: number, build: string | null): string {
  return `${version}/${build ?? ""}`;
}
