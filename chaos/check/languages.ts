import { styles } from "../shared/workload";
import type { EvidenceIndex } from "./evidence-index";

/** How much was done in each way of writing an agent. */
export function workByStyle(indexed: EvidenceIndex) {
  const { runs, attempts, events } = indexed.evidence;
  return Object.entries(styles).map(([style, agents]) => {
    const ids = new Set<string | null>(
      runs.filter(({ agent }) => Object.values(agents).includes(agent)).map(({ id }) => id),
    );
    const own = events.filter(({ runId }) => ids.has(runId));
    return {
      style,
      completed: own.filter(({ type }) => type === "run.completed").length,
      landed: attempts.filter(({ runId, outcome }) => ids.has(runId) && outcome === "landed").length,
      unknown: own.filter(({ type }) => type === "effect.unknown").length,
      pauses: own.filter(({ type, data }) => type === "pause.requested" && !data.idle).length,
    };
  });
}

/** How many children completed for a parent in the other language, by the parent's. */
export function childrenAcrossLanguages(indexed: EvidenceIndex) {
  const children = indexed.evidence.runs.filter(
    ({ id, parentId, status }) =>
      parentId && status === "completed" && indexed.isInPython(id) !== indexed.isInPython(parentId),
  );
  const ofPython = children.filter(({ parentId }) => indexed.isInPython(parentId)).length;
  return { TypeScript: children.length - ofPython, Python: ofPython };
}

/** An SDK that did nothing breaks no other guarantee. */
export function* checkLanguages(indexed: EvidenceIndex): Iterable<string> {
  const { hasPython } = indexed.evidence;
  for (const { style, completed, landed } of workByStyle(indexed)) {
    if ((hasPython || style === "TypeScript") && (completed === 0 || landed === 0))
      yield `the agents in ${style} completed ${completed} runs, and landed ${landed} effects`;
  }
  for (const [language, children] of Object.entries(childrenAcrossLanguages(indexed))) {
    if (hasPython && children === 0) yield `no parent in ${language} had a child complete in the other language`;
  }
}
