import { createHash } from "node:crypto";
import type { ChainFault, ChainHead } from "@/lib/domain/shared/audit";

export const FIRST_PREVIOUS_HASH = "0".repeat(64);

export interface Link extends ChainHead {
  atMs: number;
  /** The record, as it is stored. */
  text: string;
  previousHash: string;
}

export function hashOf({ previousHash, number, atMs, text }: Omit<Link, "hash">): string {
  return createHash("sha256").update([previousHash, number, atMs, text].join("\n")).digest("hex");
}

export function removed(number: number): ChainFault {
  return { number, kind: "removed", message: `Entry ${number} has been removed.` };
}

export function altered(number: number): ChainFault {
  return { number, kind: "altered", message: `Entry ${number} has been altered.` };
}

export function rewritten(number: number): ChainFault {
  return {
    number,
    kind: "rewritten",
    message: `Entry ${number} does not match the anchor: it, or one before it, was altered and the chain computed anew.`,
  };
}

/** Checks the entry that comes after `last`. */
export function faultOf(link: Link, last: ChainHead): ChainFault | null {
  const number = last.number + 1;
  if (link.number !== number) return link.number > number ? removed(number) : altered(link.number);
  const isWhole = hashOf(link) === link.hash;
  if (link.previousHash === last.hash) return isWhole ? null : altered(number);
  // It is whole, yet does not follow: the entry before it was changed, and given a hash to match.
  if (isWhole) return altered(Math.max(1, last.number));
  if (hashOf({ ...link, previousHash: last.hash }) === link.hash) return altered(number);
  return {
    number,
    kind: "reordered",
    message: `Entry ${number} is out of order: it was written elsewhere in the trail.`,
  };
}
