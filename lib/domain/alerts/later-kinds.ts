import { type AlertKind, alertKinds } from "@/lib/contract/alerts/codes";

/** The kinds of alert that version 0.1.0 had. */
type FirstKind =
  "pause_overdue" | "resume_failed" | "leak" | "run_blocked" | "lease_lapsing" | "drill_failed" | "hold_forgotten";
type LaterKind = Exclude<AlertKind, FirstKind>;

/**
 * For each kind added since, the older kinds that are closest to it. A destination that chose one of those before the
 * new kind was on offer gets the new kind too.
 */
const nearestKinds: Record<LaterKind, AlertKind[]> = {
  stop_in_doubt: ["leak", "pause_overdue"],
  repeat_waiting: ["run_blocked"],
  pause_failed: ["pause_overdue"],
  disk_low: ["pause_overdue"],
  destination_disabled: ["pause_overdue"],
  rule_tripped: ["run_blocked"],
  rule_observed: [],
  rule_unevaluable: ["pause_failed"],
  hold_placed: [],
  hold_released: [],
};

export function isLaterKind(kind: AlertKind): kind is LaterKind {
  return kind in nearestKinds;
}

/** The kinds of alert that a destination gets, or null if it gets all the `problemKinds`. */
export function wantedKindsOf(choice: {
  alertKinds: AlertKind[] | null;
  offeredKinds: AlertKind[] | null;
}): AlertKind[] | null {
  const { alertKinds: chosen, offeredKinds } = choice;
  if (chosen === null) return null;
  const added = alertKinds
    .filter(isLaterKind)
    .filter((kind) => !offeredKinds?.includes(kind) && nearestKinds[kind].some((nearest) => chosen.includes(nearest)));
  return [...new Set([...chosen, ...added])];
}
