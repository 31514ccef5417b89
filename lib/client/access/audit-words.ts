import type { AuditEntry } from "@/lib/contract/shared/audit";
import { formatDuration, plural, shortId } from "@/lib/domain/shared/format";

const actions: Record<string, string> = {
  abortEffects: "Aborted effects",
  acceptRestore: "Accepted restored runs",
  addActionItem: "Added an action item",
  addAlertDestination: "Added an alert destination",
  addReviewNote: "Added a note to a review",
  advanceRun: "Advanced a run",
  amendHold: "Changed a hold",
  changeAlertDestination: "Changed an alert destination",
  changePassword: "Changed their password",
  changeRole: "Changed a member's role",
  checkFix: "Checked a fix with a drill",
  closeReview: "Closed a review",
  configureAgent: "Changed an agent's settings",
  configureFleet: "Changed the fleet's settings",
  connectWorker: "Connected as a worker",
  createDrillSchedule: "Scheduled a drill",
  createPasswordLink: "Created a password link",
  createToken: "Created a token",
  deleteDrillSchedule: "Deleted a drill schedule",
  drainWorker: "Drained a worker, or put it back",
  editActionItem: "Changed an action item",
  editDrillSchedule: "Changed a drill schedule",
  editReviewNote: "Changed a review's note",
  editReviewSummary: "Changed a review's summary",
  eraseRun: "Erased a run's payloads",
  inviteMember: "Invited someone",
  joinTeam: "Joined the team",
  killRun: "Killed a run",
  killRuns: "Killed runs",
  openPayload: "Opened a run's payloads",
  openReview: "Opened a review",
  placeHold: "Placed a hold",
  placeHoldForAlert: "Placed a hold for an alert",
  rejectEffect: "Rejected an effect",
  releaseHold: "Released a hold",
  removeActionItem: "Removed an action item",
  removeAlertDestination: "Removed an alert destination",
  removeMember: "Removed a member",
  removeReviewNote: "Removed a review's note",
  resetPassword: "Reset their password",
  resolveEffect: "Resolved an effect",
  resolveFailedResume: "Resolved a failed resume",
  restoreBackup: "Restored a backup",
  resumeRuns: "Resumed runs",
  retryRun: "Retried a run",
  revokeInvitation: "Revoked an invitation",
  revokeToken: "Revoked a token",
  rewindRun: "Sent a run back to a checkpoint",
  sendMessage: "Sent a message",
  signIn: "Signed in",
  skipMessage: "Skipped a message",
  startDrill: "Started a drill",
  startRun: "Started a run",
  stopDrill: "Stopped a drill",
  testAlertDestination: "Tested an alert destination",
};

/** For a command that creates something: the kind of page that its result's `id` links to. */
const pageOfResult: Record<string, "run" | "hold" | "drill"> = {
  startRun: "run",
  placeHold: "hold",
  placeHoldForAlert: "hold",
  startDrill: "drill",
  checkFix: "drill",
};

function spaced(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

export function actionWords(action: string): string {
  return Object.hasOwn(actions, action)
    ? String(actions[action])
    : spaced(action).replace(/^./, (first) => first.toUpperCase());
}

export interface AuditFact {
  label: string;
  text: string;
  href?: string;
}

function valueWords(name: string, value: unknown): string {
  if (typeof value === "number" && name.endsWith("Ms")) return formatDuration(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null) return "none";
  if (Array.isArray(value)) {
    if (value.length > 5) return plural(value.length, "item");
    return value.map((item) => (name.endsWith("Ids") ? shortId(String(item)) : valueWords("", item))).join(", ");
  }
  if (typeof value !== "object") return String(value);
  return Object.entries(value)
    .map(([inner, part]) => `${labelOf(inner)} ${valueWords(inner, part)}`)
    .join(", ");
}

function labelOf(name: string): string {
  return spaced(name.replace(/Ids$/, "s").replace(/(Id|Ms)$/, ""));
}

/** An audit entry's details as short facts. An id that has no page to link to is shown only in the full entry. */
export function factsOf({ action, details }: AuditEntry): AuditFact[] {
  return Object.entries(details).flatMap(([name, value]): AuditFact[] => {
    if (name !== "id" && !name.endsWith("Id")) {
      const isWholeFleet = name === "scope" && Object(value).all === true;
      const text = isWholeFleet ? "the whole fleet" : valueWords(name, value);
      return text === "" ? [] : [{ label: labelOf(name), text }];
    }
    const kind = name === "id" ? pageOfResult[action] : /^(run|hold|drill)Id$/.exec(name)?.[1];
    if (typeof kind !== "string" || typeof value !== "string") return [];
    return [{ label: kind, text: shortId(value), href: `/${kind}s/${encodeURIComponent(value)}` }];
  });
}
