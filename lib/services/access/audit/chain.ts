/**
 * How the audit trail shows that it has been tampered with.
 *
 * A command writes a draft of its entry in its own transaction. During the commit, a trigger in `db/triggers.ts` gives
 * the entry the next number and a hash, which covers the previous entry's hash, the number, the time and the record.
 * The same trigger stores that number and hash in `audit_head`. Changing, removing or moving an entry therefore breaks
 * the chain at that place, and `verifyAudit` finds the place by computing each hash again.
 *
 * Someone who can write to the database could also compute all the later hashes again. To catch that, an admin keeps
 * the head that one check printed somewhere else, and passes it to a later check as the _anchor_.
 */
import { createHash } from "node:crypto";
import type { ChainFault } from "@/lib/contract/access/audit";
import type { ChainHead } from "@/lib/domain/shared/audit";

export const FIRST_PREVIOUS_HASH = "0".repeat(64);

export interface ChainedEntry extends ChainHead {
  atMs: number;
  /** The record's JSON, exactly as it is stored and was hashed. */
  text: string;
  previousHash: string;
}

export function hashOf({ previousHash, number, atMs, text }: Omit<ChainedEntry, "hash">): string {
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

/** Checks an entry against `last`, the entry before it, which has already passed. Gives null if the chain holds. */
export function faultOf(entry: ChainedEntry, last: ChainHead): ChainFault | null {
  const number = last.number + 1;
  if (entry.number !== number) return entry.number > number ? removed(number) : altered(entry.number);
  const matchesOwnHash = hashOf(entry) === entry.hash;
  if (entry.previousHash === last.hash) return matchesOwnHash ? null : altered(number);
  // This entry is consistent in itself, but names another previous hash. So the entry before it was changed, and was
  // given a new hash to match.
  if (matchesOwnHash) return altered(Math.max(1, last.number));
  // The hash is right for this place in the chain, so it is the stored `previousHash` that was changed.
  if (hashOf({ ...entry, previousHash: last.hash }) === entry.hash) return altered(number);
  return {
    number,
    kind: "reordered",
    message: `Entry ${number} is out of order: it was written elsewhere in the trail.`,
  };
}
