import { isTransient } from "../http/transport.ts";
import type { Run } from "../protocol/index.ts";
import { describeError, fromJson } from "../protocol/index.ts";
import { checkDuration } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { after, backoffMs, delay } from "../support/time.ts";
import type { ResultOptions } from "./types.ts";

/** Polls a run, at growing intervals, until it has finished. */
export async function awaitResult(
  runId: string,
  get: (signal: AbortSignal) => Promise<Run>,
  { timeoutMs, signal }: ResultOptions,
): Promise<unknown> {
  if (timeoutMs !== undefined) checkDuration("timeoutMs", timeoutMs);
  signal?.throwIfAborted();
  const giveUp = new AbortController();
  const onAbort = () => giveUp.abort(signal?.reason);
  let status = "out of reach";
  const onTimeout = () =>
    giveUp.abort(new PausepointError("timeout", `Run ${runId} is ${status} after ${timeoutMs} ms`));
  const cancelTimeout = timeoutMs === undefined ? undefined : after(timeoutMs, onTimeout);
  signal?.addEventListener("abort", onAbort);
  try {
    for (let polls = 1; ; polls++) {
      // If the first poll fails, the URL is probably wrong. A later failure is an outage, so polling goes on.
      const run = await get(giveUp.signal).catch((error) => {
        if (polls === 1 || giveUp.signal.aborted || !isTransient(error)) throw error;
      });
      if (run?.status === "completed") return run.result;
      if (run?.status === "killed") throw new PausepointError("run_killed", `Run ${runId} was killed`);
      if (run?.status === "failed") {
        throw new PausepointError("run_failed", `Run ${runId} failed: ${describeError(run.error)}`, {
          cause: run.error,
        });
      }
      status = run ? `still ${run.status}` : "out of reach";
      await delay(backoffMs(polls, 25, 1000), giveUp.signal);
      giveUp.signal.throwIfAborted();
    }
  } finally {
    cancelTimeout?.();
    signal?.removeEventListener("abort", onAbort);
  }
}

/** What the server sends in place of a payload that it will not or cannot show. */
const whyWithheld = new Map([
  ["secret", "this token's role may not open it"],
  ["erased", "an admin has erased it"],
  ["unreadable", "its stored bytes are damaged"],
]);

function whyNotShown(json: unknown): string | undefined {
  return whyWithheld.get(Object(json).$pausepoint);
}

/** Decodes a payload. A withheld one is returned as its marker, because the rest of the answer is still useful. */
export function decodeUnlessWithheld(json: unknown): unknown {
  return whyNotShown(json) ? json : fromJson(json);
}

export function decodeResult(runId: string, json: unknown): unknown {
  const why = whyNotShown(json);
  if (why) throw new PausepointError("result_withheld", `Run ${runId} completed, but its result is withheld: ${why}`);
  return fromJson(json);
}
