/**
 * When a drill may start. Drills take turns, so that none is timed on a server or a worker that others have made busy.
 */

import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { stopsAtOnce } from "@/lib/domain/engine/model/scope";
import type { DrillRecord } from "./records";
import { begunAtOf } from "./stages";

const MOST_AT_ONCE = 3;
/**
 * After this long a drill stops counting towards that limit, because it is mostly waiting for its hold or its run to
 * end.
 */
const TURN_MS = 15_000;

/** A drill that has begun, and when it began. */
export type Turn = Pick<DrillRecord, "agent" | "kind"> & { at: number };

export function turnsOf(running: DrillRecord[]): Turn[] {
  return running.flatMap((drill) => {
    const at = begunAtOf(drill);
    return at === undefined ? [] : { agent: drill.agent, kind: drill.kind, at };
  });
}

/**
 * A dry resume pauses nothing, so it never waits. An agent has one synthetic drill at a time, because two synthetic
 * runs would have the same input and would compete for the same leases.
 */
export function isItsTurn({ agent, kind }: DrillRecord, turns: Turn[], now: number): boolean {
  if (kind === "restore") return true;
  if (kind === "synthetic" && turns.some((turn) => turn.agent === agent && turn.kind === kind)) return false;
  return turns.filter((turn) => turn.kind !== "restore" && now - turn.at < TURN_MS).length < MOST_AT_ONCE;
}

/** A hold on the agent or the fleet keeps a drill from starting. A dry resume changes no run, so it may go ahead. */
export function isHeldBack({ agent, kind }: Pick<DrillRecord, "agent" | "kind">, holds: HoldRecord[]): boolean {
  const newRun = { id: "", agent, labels: {}, ancestorIds: [], ancestorAgents: [] };
  return kind !== "restore" && holds.some(({ scope }) => stopsAtOnce(scope, newRun));
}
