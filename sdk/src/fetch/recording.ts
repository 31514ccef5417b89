/** One request's entry in the journal. */
import { decodeFailure, RESULT_IN_ERROR } from "../execution/failure.ts";
import type { PreviewMoment } from "../execution/previews.ts";
import { decode, type Outcome, type TokenUsage } from "../protocol/index.ts";
import type { StoredBody } from "./stored-body.ts";

export interface Head {
  status: number;
  statusText: string;
  headers: [string, string][];
  /** Where the response came from, if the request was redirected. */
  redirectedTo?: string;
}

export interface Recording {
  /** Absent if the request failed, or was given up, before any answer came. */
  response?: Head & { body: StoredBody | null; shownAt: PreviewMoment };
  usage?: TokenUsage;
  /** The encoded error in which the request or its body ended. */
  error?: string;
  /** Set if the caller aborted the request or cancelled its body. `pieces` is how many it had read. */
  givenUp?: { afterMs: number; pieces: number };
}

export function hasFailed({ response, error }: Recording): boolean {
  return error !== undefined || (response?.status ?? 0) >= 400;
}

/** Throws a recording that shows a failure, so that the timeline has a failed call. Giving up is no failure. */
export function asCallResult(recording: Recording): Recording {
  const { response, error, givenUp } = recording;
  const fault = givenUp ? undefined : error;
  if (!hasFailed({ response, error: fault })) return recording;
  const message = fault ? String(decodeFailure(fault)) : `The server answered HTTP ${response?.status}`;
  throw Object.assign(new Error(message), { stack: undefined, [RESULT_IN_ERROR]: recording });
}

/** Gives `undefined` for an error that is the engine's own, such as a pause. */
export function recordingInError(error: unknown): Recording | undefined {
  return Reflect.get(Object(error), RESULT_IN_ERROR);
}

export function recordingIn(outcome: Outcome): Recording | undefined {
  return "value" in outcome ? (decode(outcome.value) as Recording) : recordingInError(decodeFailure(outcome.error));
}
