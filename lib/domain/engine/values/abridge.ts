import type { Change, Difference } from "@/lib/contract/engine/run-parts";
import type { Json } from "@/sdk/src/protocol";
import { tagOf, withTag } from "./shown";

const LONGEST_TEXT = 2000;
const MOST_ENTRIES = 100;
/** A nested value may use this many characters even when its siblings have used all the room. */
const LEAST_CHARS = 80;

/**
 * A copy of roughly `chars` characters or fewer, in the same JSON form. What is left out is counted in a `cut` tag.
 * Siblings share the room, so that one large field does not hide the small ones after it.
 */
export function abridge(value: Json, chars = 64_000): Json {
  if (typeof value === "string") return abridgeText(value, chars);
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return abridgeList(value, chars);
  const tagged = tagOf(value);
  if (!tagged) return abridgeRecord(value, chars);
  const { tag, inner } = tagged;
  if (tag === "object") return withTag(tag, abridgeRecord(inner as Record<string, Json>, chars));
  if (Array.isArray(inner)) return withTag(tag, abridgeList(inner, chars));
  if (typeof inner !== "string" || inner.length <= LEAST_CHARS) return value;
  return withTag("cut", `${tag} of ${count(inner.length, "character")} as stored`);
}

export function abridgeDifference({ changes, total }: Difference): Difference {
  const chars = Math.min(16_000, 100_000 / changes.length);
  const abridgeChange = (change: Change): Change => ({
    ...change,
    path: change.path.map((segment) => (typeof segment === "string" ? abridgeKey(segment) : segment)),
    ...("before" in change && { before: abridge(change.before, chars) }),
    ...("after" in change && { after: abridge(change.after, chars) }),
  });
  return { changes: changes.map(abridgeChange), total };
}

function abridgeText(text: string, chars: number): Json {
  const kept = Math.min(LONGEST_TEXT, Math.max(chars, LEAST_CHARS));
  if (text.length <= kept) return text;
  return withTag("cut", `“${text.slice(0, kept)}…” and ${count(text.length - kept, "more character")}`);
}

function abridgeList(items: Json[], chars: number): Json[] {
  const kept = abridgeSiblings([...items.slice(0, MOST_ENTRIES).entries()], chars).map(([, item]) => item);
  const left = items.length - kept.length;
  return left > 0 ? [...kept, withTag("cut", count(left, "more item"))] : kept;
}

function abridgeRecord(record: Record<string, Json>, chars: number): Json {
  const entries = Object.entries(record);
  const kept = abridgeSiblings(entries.slice(0, MOST_ENTRIES), chars).map(([key, item]) => [abridgeKey(key), item]);
  const left = entries.length - kept.length;
  return Object.fromEntries(left > 0 ? [...kept, ["…", withTag("cut", count(left, "more field"))]] : kept);
}

function abridgeKey(key: string): string {
  return key.length > 200 ? `${key.slice(0, 200)}…` : key;
}

function abridgeSiblings<Key>(entries: [Key, Json][], chars: number): [Key, Json][] {
  const kept: [Key, Json][] = [];
  let left = chars;
  for (const [key, item] of entries) {
    if (left <= 0) break;
    const siblingsLeft = Math.min(entries.length - kept.length, 4);
    const short = abridge(item, Math.max(left / siblingsLeft, LEAST_CHARS));
    left -= JSON.stringify(short).length + Math.min(String(key).length, 200);
    kept.push([key, short]);
  }
  return kept;
}

function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;
}
