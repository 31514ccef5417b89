import type { HoldRecord } from "@/lib/domain/records";
import { inScope } from "@/lib/domain/scope";
import type { DrillRecord } from "./types";

/** A hold on the agent or the fleet keeps a drill from starting. A restore drill moves no run, so it may go ahead. */
export function isHeldBack({ agent, kind }: Pick<DrillRecord, "agent" | "kind">, holds: HoldRecord[]): boolean {
  const newRun = { id: "", agent, labels: {}, ancestorIds: [], ancestorAgents: [] };
  return kind !== "restore" && holds.some(({ scope }) => inScope(scope, newRun));
}
