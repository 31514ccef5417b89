import { least } from "d3-array";
import type { Piece } from "./layout";

/** The piece of this lane that is closest in time. */
export function nearest(pieces: readonly Piece[], time: number): Piece | undefined {
  const distance = ({ start, end }: Piece) => Math.max(start - time, time - end, 0) + Math.abs(start - time) / 1e9;
  return least(pieces, distance);
}

/** Where a key leads from a piece. Undefined at an edge, and for any other key. */
export function neighbour(lanes: readonly (readonly Piece[])[], from: Piece, key: string): Piece | undefined {
  const lane = lanes.findIndex((pieces) => pieces.includes(from));
  const pieces = lanes[lane] ?? [];
  const hasPieces = (other: readonly Piece[]) => other.length > 0;
  switch (key) {
    case "ArrowLeft":
      return pieces[pieces.indexOf(from) - 1];
    case "ArrowRight":
      return pieces[pieces.indexOf(from) + 1];
    case "Home":
      return pieces[0];
    case "End":
      return pieces.at(-1);
    case "ArrowUp":
      return nearest(lanes.slice(0, lane).findLast(hasPieces) ?? [], from.start);
    case "ArrowDown":
      return nearest(lanes.slice(lane + 1).find(hasPieces) ?? [], from.start);
    default:
      return undefined;
  }
}
