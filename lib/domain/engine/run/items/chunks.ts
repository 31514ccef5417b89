import { type ItemOf, Refusal } from "@/lib/domain/engine/run/batch-item";
import type { RunDraft } from "@/lib/domain/engine/run/draft";
import { findOperation } from "@/lib/domain/engine/run/journal";
import { append, changeStream, streamOf } from "@/lib/domain/engine/run/stream";
import { tellStop } from "@/lib/domain/engine/run/stream-news";
import { type Answer, chunkBytesOf, limits } from "@/sdk/src/protocol";

export function addChunks(draft: RunDraft, { key, values, emitted }: ItemOf<"chunks">): Answer {
  // Chunks never follow a `paused`, even if the run's next pause has begun before anybody said `resumed`.
  tellStop(draft, null);
  const stream = streamOf(draft);
  const operation = key === undefined ? undefined : findOperation(draft, key);
  // Nothing could retract the chunks of an operation that is not under way, such as those that a `reconcile` emits.
  const stands = operation && (operation.status === "in_flight" || operation.settledOrder !== null);
  if (key !== undefined && !stands) return { type: "ok" };

  const bytes = values.reduce((sum, value) => sum + chunkBytesOf(value), stream.bytes);
  if (bytes > limits.streamBytes)
    throw new Refusal(`The run's chunks come to ${bytes} bytes, and the limit is ${limits.streamBytes}.`);
  if (operation && (!operation.chunks || emitted !== undefined)) {
    // Keys repeat from step to step, and from attempt to attempt, but only one attempt begins at this offset.
    const name = operation.chunks?.name ?? `${key}@${stream.length}`;
    draft.changeOperation(operation, { chunks: { name, emitted: emitted ?? 0 } });
  }
  changeStream(draft, { bytes, ...(!operation && emitted !== undefined && { emitted }) });
  append(draft, {
    type: "chunk",
    count: values.length,
    operation: operation?.chunks?.name ?? null,
    content: JSON.stringify(values),
  });
  return { type: "ok" };
}
