/** What has become of a tree of plain objects since a snapshot, in a form that can be stored and done again. */

import { decode } from "../protocol/index.ts";
import { canEncode } from "../support/storable.ts";
import { textOf } from "./repeats.ts";
import { type Fields, isFields } from "./values.ts";

export type Change = { path: string[] } & (
  | { is: "set"; value: unknown }
  /** The very object that is at another path. */
  | { is: "same"; as: string[] }
  /** A new object, with the fields of the one that was there. */
  | { is: "copy" }
  | { is: "deleted" }
  /** A value that cannot be stored. */
  | { is: "lost" }
);

export interface Snapshot {
  value: unknown;
  /** Of a value that can be stored, and is not a plain object. */
  text?: string;
  fields?: Map<string, Snapshot>;
}

/** Of an object in `ignored` it takes only the identity, so changes within it go unseen. */
export function snapshotOf(value: unknown, ignored: WeakSet<object>, taken = new Map<object, Snapshot>()): Snapshot {
  if (ignored.has(Object(value))) return { value };
  if (!isFields(value)) return { value, text: canEncode(value) ? textOf(value) : undefined };
  const known = taken.get(value);
  if (known) return known;
  const snapshot = { value, fields: new Map<string, Snapshot>() };
  taken.set(value, snapshot);
  for (const [key, field] of Object.entries(value)) snapshot.fields.set(key, snapshotOf(field, ignored, taken));
  return snapshot;
}

export function changesSince(snapshot: Snapshot): Change[] {
  const changes: Change[] = [];
  const visited = new Map<unknown, { path: string[]; isReplaced: boolean }>();

  function visit(before: Snapshot | undefined, now: unknown, path: string[]): void {
    const isSame = before !== undefined && Object.is(before.value, now);
    const first = visited.get(now);
    if (first) {
      if (first.isReplaced || !isSame) changes.push({ path, is: "same", as: first.path });
      return;
    }
    const isIgnored = isSame && !before.fields && before.text === undefined;
    const change = isIgnored ? undefined : changeOf(before, now, path);
    if (change) changes.push(change);
    if (Object(now) === now) visited.set(now, { path, isReplaced: change !== undefined });
    if (isIgnored || !isFields(now)) return;

    const fields = before?.fields ?? identitiesIn(before?.value);
    for (const key of fields.keys())
      if (!Object.hasOwn(now, key)) changes.push({ path: [...path, key], is: "deleted" });
    for (const [key, field] of Object.entries(now)) visit(fields.get(key), field, [...path, key]);
  }

  visit(snapshot, snapshot.value, []);
  return changes;
}

function changeOf(before: Snapshot | undefined, now: unknown, path: string[]): Change | undefined {
  if (isFields(now)) return before?.value === now ? undefined : { path, is: "copy" };
  if (!canEncode(now)) return { path, is: "lost" };
  return textOf(now) === before?.text ? undefined : { path, is: "set", value: copyOf(now) };
}

function identitiesIn(ignored: unknown): Map<string, Snapshot> {
  return new Map(Object.entries(isFields(ignored) ? ignored : {}).map(([key, value]) => [key, { value }]));
}

/** Makes the changes in place, except within an object in `ignored`. What is lost stays as it is. */
export function applyChanges(root: Fields, changes: Change[], ignored: WeakSet<object>): void {
  for (const change of changes) {
    const [parent, key] = [valueAt(root, change.path.slice(0, -1)), String(change.path.at(-1))];
    if (!isFields(parent) || ignored.has(parent)) continue;
    // An assignment would take the key `__proto__` for the prototype.
    const put = (value: unknown) =>
      Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
    const old = valueAt(parent, [key]);
    if (change.is === "set") put(copyOf(change.value));
    if (change.is === "same") put(valueAt(root, change.as));
    if (change.is === "copy") put(isFields(old) ? { ...old } : {});
    if (change.is === "deleted") delete parent[key];
  }
}

export function valueAt(root: Fields, path: string[]): unknown {
  return path.reduce<unknown>(
    (part, key) => (isFields(part) && Object.hasOwn(part, key) ? part[key] : undefined),
    root,
  );
}

/** A change must keep its value while the tree goes on changing. */
function copyOf(value: unknown): unknown {
  return decode(textOf(value));
}
