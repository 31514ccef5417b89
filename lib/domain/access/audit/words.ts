/** The names of the audit trail's actions, as people read them. */
import type { AuditRecord } from "@/lib/contract/shared/audit";

const kinds: Record<string, string> = {
  abortEffects: "Aborted effects",
  acceptRestore: "Accepted restored runs",
  addActionItem: "Added an action item",
  addAlertDestination: "Added an alert destination",
  addReviewNote: "Added a note to a review",
  advanceRun: "Advanced a run",
  amendHold: "Changed a hold's reason, end time or lock",
  changeAlertDestination: "Changed an alert destination",
  changePassword: "Changed their password",
  changeRole: "Changed a member's role",
  checkFix: "Checked a fix with a drill",
  closeReview: "Closed a review",
  configureAgent: "Changed an agent's settings",
  configureFleet: "Changed the fleet's settings",
  configureTrimming: "Changed how unfinished runs are trimmed",
  connectWorker: "Connected as a worker",
  createDrillSchedule: "Scheduled a drill",
  createPasswordLink: "Created a password link",
  createProject: "Created a project",
  createRule: "Added a rule",
  createToken: "Created a token",
  createDrillSchedules: "Scheduled drills of many agents",
  deleteDrillSchedule: "Deleted a drill schedule",
  deleteRule: "Deleted a rule",
  disableAlertDestination: "Disabled an alert destination",
  drainWorker: "Drained a worker, or put it back",
  editActionItem: "Changed an action item",
  editDrillSchedule: "Changed a drill schedule",
  editReviewNote: "Changed a review's note",
  editReviewSummary: "Changed a review's summary",
  editRule: "Changed a rule",
  enableAlertDestination: "Enabled an alert destination",
  eraseRun: "Erased a run's payloads",
  finishUpgrade: "Finished the upgrade",
  inviteMember: "Invited someone",
  joinTeam: "Joined the team",
  kill: "Killed",
  openPayload: "Opened a run's payloads",
  openReview: "Opened a review",
  pause: "Paused",
  rejectEffect: "Rejected an effect",
  removeActionItem: "Removed an action item",
  removeAlertDestination: "Removed an alert destination",
  removeMember: "Removed a member",
  removePrice: "Removed a model's price",
  removeReviewNote: "Removed a review's note",
  resetPassword: "Reset their password",
  resolveEffect: "Settled an unknown effect",
  resolveFailedResume: "Resolved a failed resume",
  restoreBackup: "Restored a backup",
  resume: "Resumed",
  retryRun: "Retried a run",
  revokeInvitation: "Revoked an invitation",
  revokeToken: "Revoked a token",
  rewindRun: "Sent a run back to a checkpoint",
  sendMessage: "Sent a message",
  setPrice: "Set a model's price",
  signIn: "Signed in",
  skipMessage: "Skipped a message",
  startDrill: "Started a drill",
  startRun: "Started a run",
  stopDrill: "Stopped a drill",
  testAlertDestination: "Tested an alert destination",
};

/** Several commands pause, resume or kill. A reader looks for the deed, whichever command did it. */
const actionsByKind = new Map([
  ["pause", ["placeHold", "placeHoldForAlert"]],
  ["resume", ["releaseHold", "resumeRuns", "resumeTrip", "endHold"]],
  ["kill", ["killRun", "killRuns"]],
]);

/** The actions whose entries give a hold its scope or its reason. */
export const holdDescribingActions = [...actionsOf("pause"), "amendHold"];

export function kindOf(action: string): string {
  return [...actionsByKind].find(([, ofKind]) => ofKind.includes(action))?.[0] ?? action;
}

export function actionsOf(kind: string): string[] {
  return actionsByKind.get(kind.toLowerCase()) ?? [kind];
}

export function spaced(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

/** A kind that a later version wrote is named by its command. */
export function kindWords(kind: string): string {
  return Object.hasOwn(kinds, kind) ? String(kinds[kind]) : spaced(kind).replace(/^./, (first) => first.toUpperCase());
}

/** Where one command can do several things, the title says which it did. */
export function titleOf({ action, details, reason }: AuditRecord): string {
  if (action === "placeHoldForAlert") return "Paused for an alert";
  if (action === "resumeTrip" && details.limit) return "Resumed with a higher limit";
  if (action === "resumeTrip" && details.except) return "Resumed, and exempted a tool from a rule";
  if (action === "endHold") return "The hold ended by itself";
  if (action === "releaseHold" && details.runsPerSecond) return "Began to resume gradually";
  if (action === "amendHold" && "locked" in details) return details.locked ? "Locked a hold" : "Unlocked a hold";
  if (action === "amendHold" && !("endsAt" in details))
    return reason === null ? "Removed the reason for a pause" : "Gave the reason for a pause";
  if (action === "amendHold") return "Changed a hold's reason or end time";
  if (action === "drainWorker") return details.draining === false ? "Put a worker back to work" : "Drained a worker";
  if (action === "resolveEffect") return `Recorded that an effect ${details.happened ? "happened" : "did not happen"}`;
  return kindWords(kindOf(action));
}
