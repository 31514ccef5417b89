import { statusOf, type Transport } from "../http/transport.ts";
import type { Assignment, BatchAnswer, RunRef } from "../protocol/index.ts";
import { backoffMs, delay } from "../support/time.ts";
import type { Report } from "./report.ts";

/** Sends the JSON of a Batch. */
export type PostBatch = (body: string) => Promise<BatchAnswer>;

/** Whether the server refused the request because of its body. Sent separately, some of its parts may be accepted. */
export function isRefusalOfBody(error: unknown): boolean {
  return [400, 413, 422].includes(statusOf(error) ?? 0);
}

/** The longest wait is only 2 s, because a pause may be waiting for the server to come back. */
export function resendDelayMs(failures: number): number {
  return backoffMs(failures, 50, 2000);
}

/** Gets an assignment that was too large for the stream. Gives `undefined` if the run is no longer this worker's. */
export async function fetchAssignment(
  server: { transport: Transport; workerId: string; report: Report },
  { runId, epoch }: RunRef,
  signal: AbortSignal,
): Promise<Assignment | undefined> {
  const path = `/workers/${server.workerId}/runs/${encodeURIComponent(runId)}?epoch=${epoch}`;
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      return await server.transport.json<Assignment>({ method: "GET", path, signal });
    } catch (error) {
      if (signal.aborted || statusOf(error) === 409) break;
      if (failures > 1) server.report(error);
      await delay(resendDelayMs(failures), signal);
    }
  }
  return undefined;
}
