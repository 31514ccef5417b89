import type { DeltaPart } from "../protocol/index.ts";

/** The shortest match that is looked for. Referring to a shorter one takes about as many bytes as sending it. */
const PROBE_BYTES = 32;
/** Bounds the search: once it has read `base` this many times over, the rest of the new text is sent as it is. */
const MOST_SCANS = 24;

function isInsideCharacter(text: Buffer, offset: number): boolean {
  return ((text[offset] ?? 0) & 0xc0) === 0x80;
}

/** Compares in large pieces first, because native comparison is far quicker than a loop over bytes. */
function matchLength(base: Buffer, from: number, next: Buffer, at: number): number {
  const most = Math.min(base.length - from, next.length - at);
  let length = 0;
  for (const piece of [65_536, 512]) {
    const isSame = () =>
      base.compare(next, at + length, at + length + piece, from + length, from + length + piece) === 0;
    while (length + piece <= most && isSame()) length += piece;
  }
  while (length < most && base[from + length] === next[at + length]) length++;
  return length;
}

/**
 * Describes the UTF-8 text `next` as ranges copied from `base` and pieces of new text. It aims to be quick, not to find
 * the smallest description.
 */
export function differenceOf(base: Buffer, next: Buffer): DeltaPart[] {
  const parts: DeltaPart[] = [];
  let written = 0;
  let baseCursor = 0;
  let bytesToScan = MOST_SCANS * base.length;

  function find(probe: Buffer): number {
    const ahead = base.indexOf(probe, baseCursor);
    const found = ahead === -1 ? base.subarray(0, baseCursor + PROBE_BYTES).indexOf(probe) : ahead;
    bytesToScan -= ahead === -1 ? base.length : ahead - baseCursor;
    return found;
  }

  // Each miss doubles the stride, so that new text costs few searches. A hit is then widened backwards.
  for (let at = 0; at + PROBE_BYTES <= next.length && bytesToScan > 0; ) {
    let from = find(next.subarray(at, at + PROBE_BYTES));
    if (from === -1) {
      at += Math.max(PROBE_BYTES, at - written);
      continue;
    }
    let end = at + matchLength(base, from, next, at);
    for (; at > written && from > 0 && base[from - 1] === next[at - 1]; from--) at--;
    for (; isInsideCharacter(next, at); from++) at++;
    while (isInsideCharacter(next, end)) end--;
    if (at > written) parts.push(next.toString("utf8", written, at));
    parts.push([from, end - at]);
    baseCursor = from + end - at;
    written = end;
    at = end;
  }
  if (written < next.length) parts.push(next.toString("utf8", written));
  return parts;
}
