import { isProgress, limits, type SettledOperation } from "../protocol/index.ts";
import { type Journal, mustBeReplayed } from "./journal.ts";

/** Follows a step's journal as it grows, without keeping the outcomes. */
export class JournalLog {
  /** Whether this execution has added something that a retry will keep. */
  hasProgressed = false;
  readonly #entries: { key: string; role: "reply" | "required" | "other" }[] = [];
  /** The effects that failed with proof that they did nothing. */
  readonly #notPerformed = new Set<string>();
  #bytes = 0;

  constructor({ journal, unknownEffects }: Journal) {
    for (const recorded of journal) this.#append(recorded);
    // Any of the results so far may have led to an unknown effect.
    for (const { key } of unknownEffects) this.#entries.push({ key, role: "required" });
  }

  get isFull(): boolean {
    return this.#entries.length >= limits.journalOperations || this.#bytes >= limits.journalBytes;
  }

  add(recorded: SettledOperation, notPerformed: boolean): void {
    this.#append(recorded);
    if (notPerformed) this.#notPerformed.add(recorded.key);
    this.hasProgressed ||= isProgress(recorded);
  }

  /**
   * The calls that a retry can make again without leading to other effects than the journal has: those after the last
   * effect. An effect that did nothing, and whose error ended the step, does not count, because the retry forgets it.
   */
  callsToAskAgain(escapedKeys: readonly string[]): string[] {
    const isForgotten = (key: string) => this.#notPerformed.has(key) && escapedKeys.includes(key);
    const last = this.#entries.findLastIndex(({ key, role }) => role === "required" && !isForgotten(key));
    return this.#entries.slice(last + 1).flatMap(({ key, role }) => (role === "reply" ? key : []));
  }

  #append(recorded: SettledOperation): void {
    const { key, kind, outcome } = recorded;
    this.#entries.push({ key, role: kind === "call" ? "reply" : mustBeReplayed(recorded) ? "required" : "other" });
    this.#bytes += ("value" in outcome ? outcome.value : outcome.error).length;
  }
}
