import { type AlertKind, alertKinds, noticeKinds } from "@/lib/contract/alerts/codes";

/** What a destination gets unless it chooses. */
export const problemKinds = alertKinds.filter((kind) => !noticeKinds.includes(kind));

export const alertKindNames: Record<AlertKind, string> = {
  pause_overdue: "Overdue pause",
  resume_failed: "Failed resume",
  leak: "Write after a stop",
  stop_in_doubt: "Stop in doubt",
  run_blocked: "Blocked run",
  repeat_waiting: "Repeat of an unknown effect",
  lease_lapsing: "Lease about to lapse",
  drill_failed: "Failed, overdue or missed drill",
  hold_forgotten: "Forgotten hold",
  pause_failed: "Failed order to pause",
  disk_low: "Low disk space",
  destination_disabled: "Disabled destination",
  rule_tripped: "Trip of a rule that pauses",
  rule_observed: "Trip of a rule that observes",
  rule_unevaluable: "Rule that cannot be evaluated",
  hold_placed: "Hold placed",
  hold_released: "Hold released",
};

const titles: Record<AlertKind, [one: string, many: string]> = {
  pause_overdue: ["A pause is overdue", "pauses are overdue"],
  resume_failed: ["A resume failed", "resumes failed"],
  leak: ["A write landed after a stop", "writes landed after a stop"],
  stop_in_doubt: ["A stop is in doubt", "doubts about whether runs have stopped"],
  run_blocked: ["A run is blocked", "runs are blocked"],
  repeat_waiting: ["An attached agent is waiting for a person", "requests of attached agents are waiting for a person"],
  lease_lapsing: ["A lease is about to lapse", "leases are about to lapse"],
  drill_failed: ["A drill failed, was missed or is overdue", "drills failed, were missed or are overdue"],
  hold_forgotten: ["A hold may have been forgotten", "holds may have been forgotten"],
  pause_failed: ["An order to pause was not carried out", "orders to pause were not carried out"],
  disk_low: ["The database's disk needs space", "warnings that the database's disk needs space"],
  destination_disabled: ["An alert destination was disabled", "alert destinations were disabled"],
  rule_tripped: ["A rule that pauses has tripped", "trips of rules that pause"],
  rule_observed: ["A rule that only observes has tripped", "trips of rules that only observe"],
  rule_unevaluable: ["A rule cannot be evaluated", "rules cannot be evaluated"],
  hold_placed: ["A hold was placed", "holds were placed"],
  hold_released: ["A hold was released", "holds were released"],
};

export function titleOf(kind: AlertKind, count: number): string {
  const [one, many] = titles[kind];
  return count === 1 ? one : `${count.toLocaleString("en-US")} ${many}`;
}
