import { utf8Length } from "./codec/bytes.ts";
import { limits } from "./limits.ts";
import type { Encoded } from "./types.generated.ts";

/** What a chunk counts for towards the limits. A tiny one still takes memory, and room in the database. */
export function chunkBytesOf(value: Encoded): number {
  return Math.max(utf8Length(value), limits.leastChunkBytes);
}
