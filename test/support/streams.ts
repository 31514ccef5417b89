import type { Client, StreamItem } from "pausepoint/sdk";
import { waitFor } from "./wait";

/** The values that a reader is left with, once it has applied the retractions. */
export function standing(items: StreamItem[]) {
  let chunks: Extract<StreamItem, { type: "chunk" }>[] = [];
  for (const item of items) {
    if (item.type === "chunk") chunks.push(item);
    if (item.type === "retract") chunks = chunks.filter(({ operation }) => operation !== item.operation);
  }
  return chunks.map(({ value }) => value);
}

/** A chunk as its value, and any other item as its type in brackets. */
export const brief = (items: StreamItem[]) =>
  items.map((item) => (item.type === "chunk" ? item.value : `[${item.type}]`));

/** Reads a run's stream in the background. `ended` gives all its items. */
export function follow(client: Client, runId: string, options = {}) {
  const items: StreamItem[] = [];
  const ended = (async () => {
    for await (const item of client.stream(runId, options)) items.push(item);
    return items;
  })();
  // A test that fails for another reason leaves its reader behind.
  ended.catch(() => {});
  const has = (wanted: unknown, times = 1) =>
    waitFor(`${wanted} in the stream`, () => brief(items).filter((each) => each === wanted).length >= times);
  return { items, ended, has };
}
