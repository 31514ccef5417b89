import type { Scope } from "@/sdk/src/protocol";
import type { HoldRecord, RunRecord } from "./records";

type Lineage = Pick<RunRecord, "id" | "agent" | "labels" | "ancestorIds" | "ancestorAgents">;

/** A scope takes in the descendants of the runs that it names. Children inherit labels, so those need no lineage. */
export function inScope(scope: Scope, run: Lineage): boolean {
  if ("runIds" in scope) return [run.id, ...run.ancestorIds].some((id) => scope.runIds.includes(id));
  if ("agent" in scope) return run.agent === scope.agent || run.ancestorAgents.includes(scope.agent);
  if ("labels" in scope) return Object.entries(scope.labels).every(([name, value]) => run.labels[name] === value);
  return true;
}

export function holdsCovering(holds: HoldRecord[], run: Lineage & Pick<RunRecord, "releasedHoldIds">): HoldRecord[] {
  return holds.filter((hold) => inScope(hold.scope, run) && !run.releasedHoldIds.includes(hold.id));
}
