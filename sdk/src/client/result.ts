import { isTransient } from "../http/transport.ts";
import type { Run } from "../protocol/index.ts";
import { checkDuration } from "../support/checks.ts";
import { PausepointError } from "../support/errors.ts";
import { after, backoffMs, delay } from "../support/time.ts";
import type { ResultOptions } from "./types.ts";

/** Asks after a run, less and less often, until it has finished. */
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
    for (let looks = 1; ; looks++) {
      // A server that was never there is a mistake in the URL. One that goes away is an outage.
      const run = await get(giveUp.signal).catch((error) => {
        if (looks === 1 || giveUp.signal.aborted || !isTransient(error)) throw error;
      });
      if (run?.status === "completed") return run.result;
      if (run?.status === "killed") throw new PausepointError("run_killed", `Run ${runId} was killed`);
      if (run?.status === "failed") {
        throw new PausepointError("run_failed", `Run ${runId} failed: ${run.error?.message}`, { cause: run.error });
      }
      status = run ? `still ${run.status}` : "out of reach";
      await delay(backoffMs(looks, 25, 1000), giveUp.signal);
      giveUp.signal.throwIfAborted();
    }
  } finally {
    cancelTimeout?.();
    signal?.removeEventListener("abort", onAbort);
  }
}
