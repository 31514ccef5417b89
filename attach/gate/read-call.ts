import { displayText } from "@/sdk/src/support/text";
import { hashOf } from "./abridge";
import type { CallReport } from "./session";

/**
 * The gateway and the hook do not see the model, so its thinking looks like silence. Only a silence that is longer than
 * most of a model's turns is taken for the wait of an agent that polls.
 */
const POLLING_AFTER_MS = 10_000;

interface Read {
  key: string;
  name: string;
  input: unknown;
  hasFailed: boolean;
  answer: unknown;
  durationMs: number;
}

/** What a tool has read may be any file, so it stays on this machine. Its hash is enough to tell a loop from paging. */
export function reportOfRead({ key, name, input, hasFailed, answer, durationMs }: Read): CallReport {
  const json = JSON.stringify(answer ?? null);
  return {
    key,
    name: displayText(name),
    details: input ?? {},
    outcome: hasFailed ? "failed" : "succeeded",
    result: `Not kept (${json.length} characters, sha256 ${hashOf(json)})`,
    durationMs: Math.round(durationMs),
    pollingAfterMs: POLLING_AFTER_MS,
  };
}
