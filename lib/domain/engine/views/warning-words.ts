import type { RunWarning } from "@/lib/contract/engine/runs";

interface Words {
  title: string;
  advice: string;
}

const RETHROW =
  "Let the pause's error through, and start no new work while cleaning up. In Python it is CancelledError. In TypeScript, isPause recognises it, and Promise.allSettled swallows it.";

export const warningWords: Record<RunWarning["code"], Words> = {
  details_changed: {
    title: "A replay asked for something else",
    advice:
      "Read the list of work inside ctx.call or keep it in the state, and key each effect by its item and not by its position. Check in the other system what was left out.",
  },
  work_while_unwinding: { title: "Its function went on after a pause", advice: RETHROW },
  slow_unwinding: { title: "Its function was slow to let go", advice: RETHROW },
  effect_not_done: {
    title: "An effect was not done",
    advice:
      "Nothing will do it later, so check in the other system what is missing. In the code, await every effect, and do not swallow the error of one that is refused.",
  },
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
