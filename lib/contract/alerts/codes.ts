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
] as const;
export type AlertKind = (typeof alertKinds)[number];

export const destinationKinds = ["webhook", "slack"] as const;
export type DestinationKind = (typeof destinationKinds)[number];
