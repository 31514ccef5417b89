import type { EventBody } from "@/lib/contract/engine/events";

export interface Repeats {
  /** Finished effects and received messages that were looked at. */
  seen: number;
  repeatedIn: string[];
}

/** Finds effects that began again after they had succeeded, and messages taken twice. `events` are in order. */
export function findRepeats(events: (EventBody & { runId: string })[]): Repeats {
  const finished = new Set<string>();
  const taken = new Map<string, Set<string>>();
  const repeatedIn: string[] = [];
  let messages = 0;
  for (const { type, data, runId } of events) {
    if (type === "operation.ended" && data.kind === "effect" && data.status === "succeeded") {
      finished.add(data.operationId);
    } else if (type === "operation.started" && finished.has(data.operationId)) {
      repeatedIn.push(runId);
    } else if (type === "message.received") {
      const ids = taken.get(runId) ?? new Set();
      if (ids.has(data.messageId)) repeatedIn.push(runId);
      taken.set(runId, ids.add(data.messageId));
      messages += 1;
    } else if (type === "checkpoint.saved" || type === "run.rewound") {
      // A checkpoint or a rewind may put a message back in the inbox, so receiving it again after one is no repeat.
      taken.delete(runId);
    }
  }
  return { seen: finished.size + messages, repeatedIn };
}
