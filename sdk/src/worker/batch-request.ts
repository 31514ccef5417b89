import { statusOf } from "../http/transport.ts";
import type { BatchAnswer } from "../protocol/index.ts";
import { backoffMs } from "../support/time.ts";

/** Sends the JSON of a Batch. */
export type PostBatch = (body: string) => Promise<BatchAnswer>;

/** The refusal is about what the request held, so its parts may fare better apart. */
export function isAboutContents(error: unknown): boolean {
  return [400, 413, 422].includes(statusOf(error) ?? 0);
}

/** The cap is short, because a pause may be waiting for the server to come back. */
export function resendDelayMs(failures: number): number {
  return backoffMs(failures, 50, 2000);
}
