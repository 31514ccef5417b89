/** Drills take turns, so that none is timed on a server or a worker that the others have made busy. */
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
