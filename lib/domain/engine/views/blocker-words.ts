import type { BlockerCode } from "@/sdk/src/protocol";

interface Words {
  title: string;
  advice?: string;
}

const words: Record<BlockerCode, Words> = {
  effect_unknown: { title: "An effect may or may not have happened" },
  version_unsupported: {
    title: "No connected worker can load this run",
    advice: "This clears by itself when such a worker connects.",
  },
  journal_mismatch: {
    title: "The replay does not match the journal",
    advice:
      "If the code has changed, deploy the code that began the step, and retry. Or begin the step again, which discards its journal and may repeat its effects. For a function agent, the step is the whole function.",
  },
  checkpoint_invalid: {
    title: "Its checkpoint cannot be loaded",
    advice:
      "The stored checkpoint has not been changed. Fix the migration or the schema and retry, or go back to an earlier checkpoint.",
  },
  lease_lost: { title: "A lease has lapsed" },
  resume_failed: { title: "It made no progress after it was resumed", advice: "Look at its worker's log, then retry." },
  restored: { title: "It was restored from a backup" },
  write_refused: {
    title: "The server refused what its worker sent",
    advice: "Its last good checkpoint is safe. Fix the cause, then retry.",
  },
};

/** A newer server may know more codes than the caller does. */
export function wordsOfBlocker(code: BlockerCode): Words {
  return words[code] ?? { title: "It is blocked" };
}
