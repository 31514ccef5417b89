import type { Item } from "../protocol/index.ts";

export type Disturbance = "pause" | "crash" | "crash_once_stored";

/** A moment at which a run can be disturbed: as one of its items reaches the server. */
export interface Point {
  runId: string;
  /** Among that run's points, from 0. */
  ordinal: number;
  disturbances: Disturbance[];
  /** Completes "a pause …". */
  where: string;
}

/** Gives `undefined` for an item that changes nothing in a replay. */
export function describeMoment(item: Item): string | undefined {
  switch (item.type) {
    case "call_started":
      return `during the call "${item.key}"`;
    case "call_ended":
      return `at the end of the call "${item.key}"`;
    case "effect_intent":
      return `at the gate of "${item.key}"`;
    case "effect_ended":
      return `at the end of the effect "${item.operationId}"`;
    case "wait":
      return `at the ${item.kind} "${item.key}"`;
    case "wait_elapsed":
      return `at the end of the wait "${item.key}"`;
    case "spawn":
      return `at the spawn "${item.key}"`;
    case "checkpoint":
      return item.cause === "init" ? "at the end of init" : "at the checkpoint";
    case "done":
      return "as the run completes";
    default:
      return undefined;
  }
}

/**
 * The disturbances to try at an item. A pause already covers the case in which an item is stored and the step never
 * sees its answer. Only an admission also needs that as a crash, because it leaves the effect unknown.
 */
export function disturbancesAt({ type }: Item): Disturbance[] {
  if (type === "done") return ["crash"];
  return type === "effect_intent" ? ["pause", "crash", "crash_once_stored"] : ["pause", "crash"];
}
