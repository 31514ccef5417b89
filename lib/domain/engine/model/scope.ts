import { formatList, plural, shortId } from "@/lib/domain/shared/format";
import { pairsOf } from "@/lib/domain/shared/labels";
import type { Scope } from "@/sdk/src/protocol";
import type { HoldRecord, RunRecord } from "./records";

export type Lineage = Pick<RunRecord, "id" | "agent" | "labels" | "ancestorIds" | "ancestorAgents">;

/**
 * A scope includes the descendants of the runs that it names. Children inherit labels, so a scope of labels need not
 * look at a run's ancestors. An `effect` does not narrow which runs are in scope, only when a hold covers them.
 */
export function inScope(scope: Scope, run: Lineage): boolean {
  if ("runIds" in scope) return [run.id, ...run.ancestorIds].some((id) => scope.runIds.includes(id));
  if ("agent" in scope && run.agent !== scope.agent && !run.ancestorAgents.includes(scope.agent)) return false;
  return !("labels" in scope) || Object.entries(scope.labels).every(([name, value]) => run.labels[name] === value);
}

/** The one effect that the scope is narrowed to, if it is. */
export function effectOf(scope: Scope): string | undefined {
  return "effect" in scope ? scope.effect : undefined;
}

/** Whether a hold on this scope would stop the run wherever it is. One on an effect waits for the run to get there. */
export function stopsAtOnce(scope: Scope, run: Lineage): boolean {
  return !("effect" in scope) && inScope(scope, run);
}

/**
 * A hold on an effect covers a run from when the run `isAt` that effect, and then until a release. Without `isAt`, this
 * gives only those of them that the run has already joined.
 */
export function holdsCovering(
  holds: HoldRecord[],
  run: Lineage & Pick<RunRecord, "holdIds" | "releasedHoldIds">,
  isAt?: (effect: string) => boolean,
): HoldRecord[] {
  return holds.filter(
    ({ id, scope }) =>
      inScope(scope, run) &&
      !run.releasedHoldIds.includes(id) &&
      (!("effect" in scope) || run.holdIds.includes(id) || isAt?.(scope.effect)),
  );
}

/** Give the `project` wherever "All runs" could be taken for those of every project. */
export function describeScope(scope: Scope, project?: string): string {
  if ("all" in scope) return project ? `All runs in ${project}` : "All runs";
  if ("allProjects" in scope) return "All runs in all projects";
  if (!("runIds" in scope)) {
    const labelled = "labels" in scope ? ` labelled ${pairsOf(scope.labels).join(", ")}` : "";
    if ("agent" in scope && !labelled && !("effect" in scope)) return `Agent ${scope.agent}`;
    const ofAgent = "agent" in scope ? ` of ${scope.agent}` : "";
    if (!("effect" in scope)) return `Runs${ofAgent}${labelled}`;
    return `Effect "${scope.effect}"${ofAgent || labelled ? ` in runs${ofAgent}${labelled}` : ""}`;
  }
  const [only, ...more] = scope.runIds;
  return only && more.length === 0 ? `Run ${shortId(only)}` : plural(scope.runIds.length, "selected run");
}

/** Ids say little to a reader, so a scope of runs also names their agents: "Run 3f2a9c1e of refunds". */
export function describeScopeWithAgents(scope: Scope, agents: readonly string[]): string {
  return `${describeScope(scope)}${"runIds" in scope && agents.length > 0 ? ` of ${formatList(agents, 3)}` : ""}`;
}
