import { limits } from "./limits.ts";
import type { Chain, DeltaPart } from "./types.generated.ts";

/** Each delta counts as this many bytes more than its text, because reading a row has a cost of its own. */
const LINK_BYTES = 256;

export function chainOfWhole(stateBytes: number): Chain {
  return { links: 0, bytes: stateBytes };
}

export function stateBytesOf(parts: DeltaPart[]): number {
  return parts.reduce((sum, part) => sum + (typeof part === "string" ? Buffer.byteLength(part) : part[1]), 0);
}

/**
 * The chain with one more delta, or `undefined` if the state must be sent whole. Loading a state never reads more
 * than twice its size, so its cost does not grow with past steps.
 */
export function extendChain(chain: Chain, parts: DeltaPart[]): Chain | undefined {
  const longer = { links: chain.links + 1, bytes: chain.bytes + LINK_BYTES + Buffer.byteLength(JSON.stringify(parts)) };
  return longer.links <= limits.deltasPerChain && longer.bytes <= 2 * stateBytesOf(parts) ? longer : undefined;
}
