/** Drills take turns, so that none is timed on a server or a worker that the others have made busy. */

import type { HoldRecord } from "@/lib/domain/engine/model/records";
import { inScope } from "@/lib/domain/engine/model/scope";
import { begunAtOf } from "./stages";
import type { DrillRecord } from "./types";

const AT_ONCE = 3;
/** A drill that lasts longer is mostly waiting, for its hold to end or for its run, and keeps no other agent's back. */
const TURN_MS = 15_000;

/** A drill that has its runs, and since when. */
export type Turn = Pick<DrillRecord, "agent" | "kind"> & { at: number };

export function turnsOf(running: DrillRecord[]): Turn[] {
  return running.flatMap((drill) => {
    const at = begunAtOf(drill);
    return at === undefined ? [] : { agent: drill.agent, kind: drill.kind, at };
  });
}

/** A restore drill pauses nothing. Two synthetic runs of one agent have the same input, and would compete for its leases. */
export function isItsTurn({ agent, kind }: DrillRecord, turns: Turn[], now: number): boolean {
  if (kind === "restore") return true;
  if (kind === "synthetic" && turns.some((turn) => turn.agent === agent && turn.kind === kind)) return false;
  return turns.filter((turn) => turn.kind !== "restore" && now - turn.at < TURN_MS).length < AT_ONCE;
}

/** After each attempt. They are few, because a synthetic drill's effects are real. */
const DELAYS_MS = [10_000, 300_000, 3_600_000, 21_600_000];

/**
 * What follows a scheduled drill that proved nothing: another attempt at this time, the schedule's next drill if that
 * comes first, or an alert once the attempts are used up.
 */
export function sequelOf(
  { attempt }: Pick<DrillRecord, "attempt">,
  now: number,
  nextDueAt: number,
): { retryAt: number } | "next_drill" | "give_up" {
  const delayMs = DELAYS_MS[attempt - 1];
  if (delayMs === undefined) return "give_up";
  return now + delayMs < nextDueAt ? { retryAt: now + delayMs } : "next_drill";
}

/** A hold on the agent or the fleet keeps a drill from starting. A restore drill moves no run, so it may go ahead. */
export function isHeldBack({ agent, kind }: Pick<DrillRecord, "agent" | "kind">, holds: HoldRecord[]): boolean {
  const newRun = { id: "", agent, labels: {}, ancestorIds: [], ancestorAgents: [] };
  return kind !== "restore" && holds.some(({ scope }) => inScope(scope, newRun));
}
