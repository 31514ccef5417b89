import type { RunSummary } from "@/sdk/src/protocol";

/** An attached run has one journal for its whole life, and all that is in it is a call or an effect. */
export function effectsEnded({ journalLength, usage }: Pick<RunSummary, "journalLength" | "usage">): number {
  return journalLength - usage.calls;
}
