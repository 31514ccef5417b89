import { MAX_NESTING, MAX_VALUE_BYTES } from "./codec/format.ts";

const MIB = 1024 * 1024;

export const limits = {
  /** Encoded size of a run's state. */
  stateBytes: 16 * MIB,
  /** Encoded size of one input, result, message or recorded error. */
  valueBytes: MAX_VALUE_BYTES,
  /** Encoded size of an effect's details. */
  detailsBytes: 64 * 1024,
  /** What a run may emit in all, and how much of that may await the server's answer. */
  streamBytes: 256 * MIB,
  unsentChunkBytes: 16 * MIB,
  /** A smaller chunk counts as this much towards those two limits. */
  leastChunkBytes: 64,
  chunksPerItem: 1000,
  nesting: MAX_NESTING,
  keyLength: 200,
  /** Labels, notes and error messages that a worker sends for display. The SDK cuts longer ones. */
  textLength: 2000,
  /** The journal of a function agent, which fails past either. Any run gets a warning at a tenth of either. */
  journalOperations: 100_000,
  journalBytes: 128 * MIB,
  deltasPerChain: 8192,
  runsPerBatch: 1000,
  itemsPerRun: 1000,
  notesPerBatch: 2000,
  /** An assignment with more stored bytes than this is fetched, so that it never delays a signal on the stream. */
  inlineAssignmentBytes: 256 * 1024,
} as const;

/** Names of agents and leases. They appear in URLs and on command lines. */
export const namePattern = /^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/;
