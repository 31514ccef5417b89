import { type Item, limits } from "../protocol/index.ts";

type ChunksItem = Extract<Item, { type: "chunks" }>;

/** Small enough that a pause does not notice the request that is in flight when it comes. */
const FULL_BYTES = 32 * 1024;

/** Chunks of one source that were emitted one after another, and travel as one item. */
export class ChunkBatch {
  readonly #item: ChunksItem;

  constructor(first: ChunksItem) {
    this.#item = { ...first, values: [...first.values] };
  }

  /** Gives false if the next chunks need an item of their own. `bytes` is the size that this one would then have. */
  add({ key, emitted, values }: ChunksItem, bytes: number): boolean {
    const item = this.#item;
    const isSameSource = item.key === key && (item.emitted === undefined) === (emitted === undefined);
    if (!isSameSource || bytes > FULL_BYTES || item.values.length + values.length > limits.chunksPerItem) return false;
    item.values.push(...values);
    item.emitted = emitted;
    return true;
  }

  json = (): string => JSON.stringify(this.#item);
}
