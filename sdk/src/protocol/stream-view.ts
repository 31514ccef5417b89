import type { StreamItem } from "./types.generated.ts";

export type Chunk = Extract<StreamItem, { type: "chunk" }>;
export type StreamEnd = Extract<StreamItem, { type: "end" }>;

/** `running` is any state of an unfinished run in which no hold has stopped it. */
export type StreamStatus = "running" | "paused" | "in_doubt" | StreamEnd["status"];

/** What a run's caller sees after the items so far: the chunks that have not been retracted, and the run's state. */
export class StreamView {
  chunks: Chunk[] = [];
  status: StreamStatus = "running";
  end: StreamEnd | undefined;
  /** The offset of the next item. */
  next = 0;

  /** Gives the chunks that the item takes back. An item that has been added before changes nothing. */
  add(item: StreamItem): Chunk[] {
    if (item.offset < this.next) return [];
    this.next = item.offset + 1;
    switch (item.type) {
      case "chunk":
        this.chunks.push(item);
        break;
      case "retract": {
        const retracted = this.chunks.filter(({ operation }) => operation === item.operation);
        this.chunks = this.chunks.filter(({ operation }) => operation !== item.operation);
        return retracted;
      }
      case "paused":
      case "in_doubt":
        this.status = item.type;
        break;
      case "resumed":
        this.status = "running";
        break;
      case "end":
        this.status = item.status;
        this.end = item;
    }
    return [];
  }
}
