import { fromJson } from "../protocol/index.ts";
import { PausepointError } from "../support/errors.ts";

/** What the server sends in place of a payload that it will not or cannot show. */
const whyWithheld = new Map([
  ["secret", "this token's role may not open it"],
  ["erased", "an admin has erased it"],
  ["unreadable", "its stored bytes are damaged"],
]);

function whyNotShown(json: unknown): string | undefined {
  return whyWithheld.get(Object(json).$pausepoint);
}

/** The rest of an answer is still of use, so a withheld payload keeps its marker. */
export function decodeShown(json: unknown): unknown {
  return whyNotShown(json) ? json : fromJson(json);
}

export function decodeResult(runId: string, json: unknown): unknown {
  const why = whyNotShown(json);
  if (why) throw new PausepointError("result_withheld", `Run ${runId} completed, but its result is withheld: ${why}`);
  return fromJson(json);
}
