/**
 * Occurrences of one kind are gathered into one alert, so that a fault in a thousand runs does not send a thousand
 * messages. An alert is raised once no more have come for 2 s, or 10 s after the first.
 */
import { noticeKinds } from "@/lib/contract/alerts/codes";
import type { AlertRecord, Occurrence } from "./records";

const MOST_NAMED = 10;
const QUIET_MS = 2000;
const LONGEST_GATHERING_MS = 10_000;
/**
 * At most this many alerts of one kind are sent within the window. Further occurrences are gathered into the next
 * alert.
 */
const BURST = 3;
/** Whoever asks to hear of every hold wants each as it happens, and is not being paged. */
const BURST_OF_NOTICES = 30;
export const BURST_WINDOW_MS = 300_000;
/** For this long after an alert is sent, occurrences of the same kind under the same hold only add to its count. */
export const SAME_HOLD_MS = 3_600_000;

function pathOf({ path, holdId, runId }: Occurrence): string {
  return path ?? (holdId ? `/holds/${holdId}` : `/runs/${runId}`);
}

export function openAlert(id: string, first: Occurrence, now: number): AlertRecord {
  const [kind, message] = [first.kind, first.message.trim()];
  const nothingYet = { count: 0, agents: [], runIds: [], holdIds: [], raisedAt: null };
  return { id, kind, message, path: pathOf(first), createdAt: now, lastAt: now, ...nothingYet };
}

/** Begins each further rule's part of a message. */
export const OTHER_RULE = "\nAlso: ";

/** For the first occurrence of a rule that the alert has not described yet. */
export function describeOtherRule(alert: AlertRecord, { message }: Occurrence): void {
  if (alert.message.split(OTHER_RULE).length < MOST_NAMED) alert.message += OTHER_RULE + message.trim();
}

export function addOccurrence(alert: AlertRecord, { agent, runId, holdId }: Occurrence, now: number): void {
  const name = (list: string[], item: string | null): void => {
    if (item !== null && list.length < MOST_NAMED && !list.includes(item)) list.push(item);
  };
  name(alert.agents, agent);
  name(alert.runIds, runId);
  name(alert.holdIds, holdId);
  alert.count += 1;
  alert.lastAt = now;
}

/**
 * When to stop gathering and raise the alert. `sentAt` is when the latest alerts of its kind were sent, newest first.
 */
export function raiseTimeOf(alert: Pick<AlertRecord, "kind" | "createdAt" | "lastAt">, sentAt: number[]): number {
  const burst = noticeKinds.includes(alert.kind) ? BURST_OF_NOTICES : BURST;
  const gathered = Math.min(alert.lastAt + QUIET_MS, alert.createdAt + LONGEST_GATHERING_MS);
  return Math.max(gathered, (sentAt[burst - 1] ?? Number.NEGATIVE_INFINITY) + BURST_WINDOW_MS);
}
