/** An attached agent's report of a call that has ended: a model's request, or a tool that only reads. It passes no gate. */
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { journalCall } from "@/lib/domain/engine/run/items/calls";
import { operationFor } from "@/lib/domain/engine/run/journal";
import type { Encoded, TokenUsage } from "@/sdk/src/protocol";

export interface CallReport {
  key: string;
  name: string;
  outcome: "succeeded" | "failed";
  details: Encoded | undefined;
  result: Encoded;
  durationMs: number;
  pollingAfterMs: number;
  usage?: TokenUsage | undefined;
  model?: string | undefined;
}

/** The key must be new in the run. A call proves no resume, because reads go on during a pause. */
export function recordCall(draft: RunDraft, { name, outcome, result, pollingAfterMs, ...call }: CallReport): void {
  const end = { ...call, label: name, outcome: outcome === "succeeded" ? { value: result } : { error: result } };
  journalCall(draft, operationFor(draft, call.key, "call"), end, pollingAfterMs);
}
