import { createHmac, randomUUID } from "node:crypto";
import { displayText } from "@/sdk/src/support/text";
import type { CallReport } from "./session";

/**
 * The gateway and the hook do not see the model, so its thinking looks like silence. Only a silence that is longer than
 * most of a model's turns is taken for the wait of an agent that polls.
 */
const POLLING_AFTER_MS = 10_000;

interface Read {
  name: string;
  input: unknown;
  hasFailed: boolean;
  answer: unknown;
  durationMs: number;
  /** The tool itself waits for a change, so it is polling however soon it is used again. */
  isPoll?: boolean;
}

/**
 * What a tool has read may be any file, so it stays on this machine. Its hash is enough to tell a loop from paging.
 * `hashKey` must be unknown to the server, or a short answer, such as a password, could be guessed from its hash. Two
 * reads repeat each other only under one key.
 */
export function reportOfRead(
  { name, input, hasFailed, answer, durationMs, isPoll }: Read,
  hashKey: string,
): CallReport {
  const json = JSON.stringify(answer ?? null);
  const hash = createHmac("sha256", hashKey).update(json).digest("hex").slice(0, 32);
  return {
    // Viewers see keys, so this one says nothing of the input. A provider's id would not do: some give every call the same.
    key: randomUUID(),
    name: displayText(name),
    details: input ?? {},
    outcome: hasFailed ? "failed" : "succeeded",
    result: `Not kept (${json.length} characters, hash ${hash})`,
    durationMs: Math.round(durationMs),
    pollingAfterMs: isPoll ? 0 : POLLING_AFTER_MS,
  };
}
