import { limits } from "./limits.ts";

/** Text to insert, or a range of the base's UTF-8 bytes to copy. */
export type DeltaPart = string | [offset: number, length: number];

/** An encoded state, given as its difference from the run's present one. */
export interface Delta {
  parts: DeltaPart[];
  /** Of the whole new state's UTF-8 bytes, in hexadecimal. It is checked when the state is restored. */
  sha256: string;
}

/** What restoring a checkpoint reads: one whole state, then `links` deltas, of `bytes` in all. */
export interface Chain {
  links: number;
  bytes: number;
}

/** Charged for each link beside its text, since reading a row is not free. */
const LINK_BYTES = 256;

export function chainOfWhole(stateBytes: number): Chain {
  return { links: 0, bytes: stateBytes };
}

export function stateBytesOf(parts: DeltaPart[]): number {
  return parts.reduce((sum, part) => sum + (typeof part === "string" ? Buffer.byteLength(part) : part[1]), 0);
}

/**
 * The chain with one more delta, or `undefined` if the state must be sent whole. A restore never reads more than
 * twice the state's size, so its cost does not grow with past steps.
 */
export function extendChain(chain: Chain, parts: DeltaPart[]): Chain | undefined {
  const longer = { links: chain.links + 1, bytes: chain.bytes + LINK_BYTES + Buffer.byteLength(JSON.stringify(parts)) };
  return longer.links <= limits.deltasPerChain && longer.bytes <= 2 * stateBytesOf(parts) ? longer : undefined;
}
