/** The drill whose kind is `restore` is a dry resume. */
export const drillKinds = ["synthetic", "live", "restore"] as const;
export type DrillKind = (typeof drillKinds)[number];

export const drillStatuses = ["running", "passed", "failed", "inconclusive", "missed"] as const;
export type DrillStatus = (typeof drillStatuses)[number];

/** What a day of the calendar can have on it, worst first. */
export const calendarStates = [
  "failed",
  "lapses",
  "missed",
  "cannot_run",
  "running",
  "inconclusive",
  "passed",
  "coming",
  "renewal_due",
] as const;
export type CalendarState = (typeof calendarStates)[number];

export const MAX_LIVE_SAMPLE = 50;
export const MAX_DRY_RESUME_SAMPLE = 1000;

/** From worst to best. */
export const verdicts = ["broken", "unproven", "at_risk", "trusted"] as const;
export type Verdict = (typeof verdicts)[number];

/** Reasons for a verdict that say what is wrong at this moment, whatever the agent's past. They are listed first. */
export const presentReasonCodes = ["no_worker", "runs_blocked", "runs_not_back", "effects_unknown"] as const;

/** The periods over which the Trust pages draw verdicts, shortest first. */
export const trustPeriods = ["10m", "1h", "24h", "7d", "35d"] as const;
export type TrustPeriod = (typeof trustPeriods)[number];

export const findingCodes = [
  "runaway",
  "leaked_effect",
  "unknown_effect",
  "resume_failed",
  "version_drift",
  "lease_lost",
  "worker_lost",
  "killed_instead",
  "replay_drift",
  "called_off",
  "slow_signal",
  "slow_drain",
  "slow_checkpoint",
  "untracked_work",
  "coarse_checkpoints",
  "unclean_unwinding",
] as const;
export type FindingCode = (typeof findingCodes)[number];

/** Worst first. `pausing`: nothing is wrong so far, and some run has yet to stop. */
export const holdOutcomes = ["failed", "overdue", "pausing", "warnings", "clean"] as const;
export type HoldOutcome = (typeof holdOutcomes)[number];

export const historyOutcomes = [...holdOutcomes, "killed"] as const;
export type HistoryOutcome = (typeof historyOutcomes)[number];

export const MAX_SCHEDULES = 1000;
export const MAX_SCHEDULED_AT_ONCE = 200;
export const MAX_CALENDAR_DAYS = 42;
export const MAX_CALENDAR_ENTRIES = 500;
