import { type Assignment, decode, type SettledOperation } from "../protocol/index.ts";

/** What the step under way has already done. */
export type Journal = Pick<Assignment, "journal" | "unknownEffects">;

export const EMPTY_JOURNAL: Journal = { journal: [], unknownEffects: [] };

/** How the key begins under which an adapter looks for messages that came before its question, and so are no answer. */
export const EARLY_POLL = "before question ";

/** The id of the message that this operation took from the inbox, if it took one. */
export function messageIdOf({ kind, outcome }: SettledOperation): string | undefined {
  if (kind !== "receive" || !("value" in outcome)) return undefined;
  return (decode(outcome.value) as { id: string } | undefined)?.id;
}

/**
 * Whether the operation changed something outside the journal, so that a replay which skipped it would lose or repeat
 * something.
 */
export function mustBeReplayed(recorded: SettledOperation): boolean {
  return changesTheWorld(recorded) || messageIdOf(recorded) !== undefined;
}

/**
 * Whether the step has changed the outside world. If so, a migration keeps its journal. If not, the journal is dropped
 * and the messages that it took return to the inbox.
 */
export function hasEffects({ journal, unknownEffects }: Journal): boolean {
  return unknownEffects.length > 0 || journal.some(changesTheWorld);
}

function changesTheWorld({ kind }: SettledOperation): boolean {
  return kind === "effect" || kind === "lease" || kind === "release" || kind === "spawn";
}
