import { statusOf, type Transport } from "../http/transport.ts";
import type { Assignment, RunRef } from "../protocol/index.ts";
import { delay } from "../support/time.ts";
import { resendDelayMs } from "./batch-request.ts";
import type { Report } from "./report.ts";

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
