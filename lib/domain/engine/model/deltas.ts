import type { DeltaPart } from "@/sdk/src/protocol";

type Piece = Uint8Array | [offset: number, length: number];

function lengthOf(piece: Piece): number {
  return Array.isArray(piece) ? piece[1] : piece.length;
}

export function fitsBase(parts: DeltaPart[], baseBytes: number): boolean {
  return parts.every((part) => typeof part === "string" || part[0] + part[1] <= baseBytes);
}

/** The last index whose value is at most `offset`. */
function indexAt(starts: number[], offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** One delta that does what `earlier` and then `later` do. */
function compose(earlier: Piece[], later: Piece[]): Piece[] {
  const starts = [0];
  for (const piece of earlier) starts.push((starts.at(-1) ?? 0) + lengthOf(piece));
  return later.flatMap((wanted): Piece[] => {
    if (!Array.isArray(wanted)) return [wanted];
    const found: Piece[] = [];
    let [offset, left] = wanted;
    for (let index = indexAt(starts, offset); left > 0; index++) {
      const piece = earlier[index];
      if (!piece) throw new RangeError("A delta copies from beyond the end of its base.");
      const skip = offset - (starts[index] ?? 0);
      const length = Math.min(left, lengthOf(piece) - skip);
      found.push(Array.isArray(piece) ? [piece[0] + skip, length] : piece.subarray(skip, skip + length));
      offset += length;
      left -= length;
    }
    return found;
  });
}

/** Composes by halves. Composing the links one after another would make each cost as much as all before it. */
function composeAll(links: Piece[][]): Piece[] {
  if (links.length <= 1) return links[0] ?? [];
  const half = links.length >> 1;
  return compose(composeAll(links.slice(0, half)), composeAll(links.slice(half)));
}

/** `deltas` are oldest first. Throws if one does not fit. */
export function applyDeltas(whole: Uint8Array, deltas: DeltaPart[][]): Uint8Array {
  const links = deltas.map((parts) => parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part)));
  // The first link is the whole state, so every copy has been resolved and only bytes are left.
  return Buffer.concat(composeAll([[whole], ...links]) as Uint8Array[]);
}
