import { type Assignment, decode, type JournalEntry } from "../protocol/index.ts";

/** What the step under way has already done. */
export type Journal = Pick<Assignment, "journal" | "unknownEffects">;

export const EMPTY_JOURNAL: Journal = { journal: [], unknownEffects: [] };

/** The id of the message that this entry took from the inbox, if it took one. */
export function messageIdOf({ kind, outcome }: JournalEntry): string | undefined {
  if (kind !== "receive" || !("value" in outcome)) return undefined;
  return (decode(outcome.value) as { id: string } | undefined)?.id;
}

/** It left a mark outside the journal, so a replay that forgot it would lose or repeat something. */
export function isBinding(entry: JournalEntry): boolean {
  return changesTheWorld(entry) || messageIdOf(entry) !== undefined;
}

/** A migration keeps such a journal. Any other is dropped, and the messages that it took return to the inbox. */
export function holdsEffects({ journal, unknownEffects }: Journal): boolean {
  return unknownEffects.length > 0 || journal.some(changesTheWorld);
}

function changesTheWorld({ kind }: JournalEntry): boolean {
  return kind === "effect" || kind === "lease" || kind === "release" || kind === "spawn";
}
