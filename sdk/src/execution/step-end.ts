import { type Agent, type Done, RESULT } from "../agent/types.ts";
import { type Encoded, type ErrorSummary, encode, type Item, limits, withCauses } from "../protocol/index.ts";
import { isFinal, PausepointError } from "../support/errors.ts";
import { displayText, isError, messageOf } from "../support/text.ts";
import { backoffMs } from "../support/time.ts";
import { encodeState } from "./state.ts";

export interface Failed {
  type: "failed";
  error: ErrorSummary;
  escapedKeys: string[];
  /** The journalled calls that the retry makes again. */
  askAgain?: string[];
  /** False if trying again could only fail in the same way. */
  retryable: boolean;
}

export type StepEnd =
  { type: "next"; state: Encoded; unreadMessageIds: string[] } | { type: "done"; result: Encoded } | Failed;

/**
 * The end of a step that returned `value`. It is encoded at once, before an effect that is still running can change it.
 */
export function returned(value: unknown): StepEnd {
  try {
    if (isDone(value)) return { type: "done", result: encode(value[RESULT], { path: "result" }) };
    return { type: "next", state: encodeState(value), unreadMessageIds: [] };
  } catch (error) {
    return unstorable(error);
  }
}

export function journalFull(): Failed {
  const most = `${limits.journalOperations} operations or ${limits.journalBytes / 2 ** 20} MiB`;
  const message = `The journal has reached its limit of ${most}. Return ctx.continueWith(input) sooner, to start a new one`;
  return unstorable(new PausepointError("journal_full", `journal_full: ${message}`));
}

/** A state or result that cannot be stored. */
export function unstorable(error: unknown): Failed {
  return { type: "failed", error: summarise(error), escapedKeys: [], retryable: false };
}

/** `failures` are the errors that operations threw into the step, with their keys. */
export function threw(thrown: unknown, failures: ReadonlyMap<unknown, string[]> = new Map()): Failed {
  const escaped = [...withCauses(thrown)].filter((error) => failures.has(error));
  return {
    type: "failed",
    error: summarise(thrown),
    escapedKeys: escaped.flatMap((error) => failures.get(error) ?? []),
    retryable: !isFinal(thrown) && !escaped.some((error) => isError(error) && error.name === "EffectRejectedError"),
  };
}

/**
 * The item that reports a failed step and says when to retry it. `earlierFailures` counts only the failures of this
 * step.
 */
export function failureItem({ retry = {} }: Agent, failed: Failed, earlierFailures: number): Item {
  const { attempts = 3, backoffMs: firstMs = 1000, maxBackoffMs = Math.max(60_000, firstMs) } = retry;
  const failures = earlierFailures + 1;
  const retryInMs = failed.retryable && failures < attempts ? backoffMs(failures, firstMs, maxBackoffMs) : undefined;
  const { error, escapedKeys, askAgain } = failed;
  return { type: "step_failed", error, escapedKeys, ...(askAgain && { askAgain }), retryInMs };
}

function isDone(value: unknown): value is Done<unknown> {
  return typeof value === "object" && value !== null && RESULT in value;
}

function summarise(thrown: unknown): ErrorSummary {
  const message = displayText(messageOf(thrown));
  if (!isError(thrown)) return { name: "Error", message };
  const stack = typeof thrown.stack === "string" ? displayText(thrown.stack) : undefined;
  return { name: displayText(String(thrown.name).slice(0, 200) || "Error"), message, stack };
}
