import type { Change, Difference } from "@/lib/contract/engine/run-parts";
import type { Json } from "@/sdk/src/protocol";
import { type PathSegment, show } from "./shown";

type Entries = [PathSegment, Json][];

/**
 * The most items that may leave the front of a list for the rest to count as moved, not changed, as in a sliding
 * window.
 */
const LONGEST_SHIFT = 16;

export function diff(before: Json, after: Json, mostChanges = 100): Difference {
  const difference: Difference = { changes: [], total: 0 };
  for (const change of changesBetween(before, after, [])) {
    difference.total += 1;
    if (difference.changes.length < mostChanges) difference.changes.push(change);
  }
  return difference;
}

function* changesBetween(before: Json, after: Json, path: PathSegment[]): Generator<Change> {
  if (before === after) return;
  const [old, next] = [show(before), show(after)];
  if (old.kind !== "branch" || next.kind !== "branch" || old.type !== next.type) {
    if (!same(before, after)) yield { type: "changed", path, before, after };
  } else if ([...old.entries, ...next.entries].every(([key]) => typeof key === "number")) {
    yield* listChanges(old.entries, next.entries, path);
  } else {
    const left = new Map(old.entries);
    for (const [key, value] of next.entries) {
      const earlier = left.get(key);
      left.delete(key);
      if (earlier === undefined) yield { type: "added", path: [...path, key], after: value };
      else yield* changesBetween(earlier, value, [...path, key]);
    }
    for (const [key, value] of left) yield { type: "removed", path: [...path, key], before: value };
  }
}

/** Items that only moved are not changes: taking the head off a queue is one removal. */
function* listChanges(before: Entries, after: Entries, path: PathSegment[]): Generator<Change> {
  const old = before.map(([, item]) => JSON.stringify(item));
  const next = after.map(([, item]) => JSON.stringify(item));
  let head = 0;
  while (head < old.length && old[head] === next[head]) head += 1;
  let tail = 0;
  while (tail < Math.min(old.length, next.length) - head && old.at(-1 - tail) === next.at(-1 - tail)) tail += 1;

  const shift = shiftOf(old.slice(head, old.length - tail), next.slice(head, next.length - tail));
  const was = before.slice(head, old.length - tail);
  const is = after.slice(head, next.length - tail);
  for (const [key, item] of was.splice(0, shift)) yield { type: "removed", path: [...path, key], before: item };
  for (const [index, [key, item]] of is.entries()) {
    const earlier = was[index];
    if (earlier) yield* changesBetween(earlier[1], item, [...path, key]);
    else yield { type: "added", path: [...path, key], after: item };
  }
  for (const [key, item] of was.slice(is.length)) yield { type: "removed", path: [...path, key], before: item };
}

function shiftOf(old: string[], next: string[]): number {
  for (let shift = 1; shift <= Math.min(LONGEST_SHIFT, old.length / 2); shift += 1) {
    if (old.every((item, index) => index < shift || item === next[index - shift])) return shift;
  }
  return 0;
}

function same(a: Json, b: Json): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
