import type { Chunk } from "@/sdk/src/protocol";

/** A stretch of a stream as a person reads it. `offset` is that of its first chunk. */
export type Passage = { offset: number } & (
  | { kind: "text" | "reasoning"; text: string }
  | { kind: "value"; label?: string; value: unknown }
);

/** The AI SDK's chunks that only frame others, or that a later chunk repeats in full. */
const framing = /^((text|reasoning)-(start|end)|tool-input-(start|delta|end)|(start|finish)-step)$/;

const toolChunks = new Map([
  ["tool-input-available", { verb: "Calls", field: "input" }],
  ["tool-output-available", { verb: "Result of", field: "output" }],
  ["tool-output-error", { verb: "Error of", field: "errorText" }],
]);

/** Joins strings, and the AI SDK's deltas. It remembers the chunk before, so give it a stream's chunks in order. */
export class PassageReader {
  private readonly toolNames = new Map<unknown, string>();
  private openKind: Passage["kind"] | undefined;

  /** What the chunk adds, and whether that goes on from the passage before. Undefined if it shows nothing. */
  read({ offset, value }: Chunk): { passage: Passage; joins: boolean } | undefined {
    const passage = this.passageOf(offset, value);
    const joins = passage?.kind !== "value" && passage?.kind === this.openKind;
    this.openKind = passage?.kind;
    return passage && { passage, joins };
  }

  private passageOf(offset: number, value: unknown): Passage | undefined {
    if (typeof value === "string") return { offset, kind: "text", text: value };
    const fields = Object(value);
    const { type, toolCallId, toolName } = fields;
    if (typeof type !== "string") return { offset, kind: "value", value };
    // A UI message chunk has `delta`, and a part of `fullStream` has `text`.
    const text = fields.delta ?? fields.text;
    if (type === "text-delta" && typeof text === "string") return { offset, kind: "text", text };
    if (type === "reasoning-delta" && typeof text === "string") return { offset, kind: "reasoning", text };
    if (framing.test(type) || (type === "finish" && "finishReason" in fields)) return undefined;

    const ofTool = toolChunks.get(type);
    if (!ofTool) return { offset, kind: "value", value };
    if (typeof toolName === "string") this.toolNames.set(toolCallId, toolName);
    const label = `${ofTool.verb} ${this.toolNames.get(toolCallId) ?? "a tool"}`;
    return { offset, kind: "value", label, value: fields[ofTool.field] };
  }
}

export function passagesOf(chunks: Chunk[]): Passage[] {
  const reader = new PassageReader();
  const passages: Passage[] = [];
  for (const chunk of chunks) {
    const read = reader.read(chunk);
    const last = passages.at(-1);
    if (read?.joins && last && "text" in last && "text" in read.passage) last.text += read.passage.text;
    else if (read) passages.push(read.passage);
  }
  return passages;
}
