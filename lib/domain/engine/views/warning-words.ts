import type { RunWarning } from "@/lib/contract/engine/runs";

interface Words {
  title: string;
  advice: string;
}

const RETHROW =
  "Let the pause's error through: throw it again if isPause says that it is one, or in Python never swallow CancelledError. Let finally blocks only give back what the function holds.";

const QUEUES =
  "In TypeScript, if a pool or a limiter started its next task, that task never lets go: use Promise.all in place of Promise.allSettled.";

export const warningWords: Record<RunWarning["code"], Words> = {
  details_changed: {
    title: "A replay asked for something else",
    advice:
      "Read the list of work inside ctx.call or keep it in the state, and key each effect by its item and not by its position. Check in the other system what was left out.",
  },
  work_while_unwinding: { title: "Its function went on after a pause", advice: `${RETHROW} ${QUEUES}` },
  slow_unwinding: { title: "Its function was slow to let go", advice: RETHROW },
  long_journal: {
    title: "Its journal is long",
    advice:
      "Return ctx.continueWith(input), or continue_with in Python, now and then, or end each step sooner. Either starts a new journal.",
  },
};

/** A newer server may know more codes than the caller does. */
export function wordsOfWarning(code: RunWarning["code"]): Words {
  return warningWords[code] ?? { title: "A warning", advice: "" };
}
