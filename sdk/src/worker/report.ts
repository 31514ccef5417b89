import { outsideRuns } from "../execution/scope.ts";
import { isError, messageOf } from "../support/text.ts";
import { now } from "../support/time.ts";

export type Report = (error: unknown) => void;

const REPEAT_AFTER_MS = 30_000;
const MOST_REMEMBERED = 1000;

/** Passes errors on to the user, without the repeats that a retry loop makes. */
export function createReport(onError: (error: Error) => void = printError): Report {
  const reportedAt = new Map<string, number>();
  return (error) => {
    const message = messageOf(error);
    const last = reportedAt.get(message);
    if (last !== undefined && now() - last < REPEAT_AFTER_MS) return;
    if (reportedAt.size >= MOST_REMEMBERED) reportedAt.clear();
    reportedAt.set(message, now());
    outsideRuns(async () => onError(isError(error) ? error : new Error(message))).catch(printError);
  };
}

function printError(error: unknown): void {
  console.error(`pausepoint: ${messageOf(error)}`);
}
