export const alertKinds = [
  "pause_overdue",
  "resume_failed",
  "leak",
  "stop_in_doubt",
  "run_blocked",
  "repeat_waiting",
  "lease_lapsing",
  "drill_failed",
  "hold_forgotten",
  "pause_failed",
  "disk_low",
  "destination_disabled",
  "rule_tripped",
  "rule_observed",
  "rule_unevaluable",
  "hold_placed",
  "hold_released",
] as const;
export type AlertKind = (typeof alertKinds)[number];

/** These tell of ordinary work, and would page someone at every press. Only a destination that names them gets them. */
export const noticeKinds: readonly AlertKind[] = ["hold_placed", "hold_released"];

export const destinationKinds = ["webhook", "slack"] as const;
export type DestinationKind = (typeof destinationKinds)[number];
