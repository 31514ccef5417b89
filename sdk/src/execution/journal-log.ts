import { isProgress, limits, type SettledOperation } from "../protocol/index.ts";
import { type Journal, mustBeReplayed } from "./journal.ts";

/** Follows a step's journal as it grows, without keeping the outcomes. */
export class JournalLog {
  /** Whether this execution has added something that a retry will keep. */
  hasProgressed = false;
  readonly #entries: { key: string; role: "reply" | "required" | "other" }[] = [];
  /** The effects that failed with proof that they did nothing. */
  readonly #notPerformed = new Set<string>();
  /** For each effect whose end the step has not seen, how many entries there were when it went to the gate. */
  readonly #beganAfter = new Map<string, number>();
  #bytes = 0;

  constructor({ journal, unknownEffects }: Journal) {
    for (const recorded of journal) this.#append(recorded);
    // Any of the results so far may have led to an unknown effect.
    for (const { key } of unknownEffects) this.#entries.push({ key, role: "required" });
  }

  get isFull(): boolean {
    return this.#entries.length >= limits.journalOperations || this.#bytes >= limits.journalBytes;
  }

  effectBegan(key: string): void {
    this.#beganAfter.set(key, this.#entries.length);
  }

  delivered(key: string): void {
    this.#beganAfter.delete(key);
  }

  add(recorded: SettledOperation, notPerformed: boolean): void {
    this.#append(recorded);
    if (notPerformed) this.#notPerformed.add(recorded.key);
    this.hasProgressed ||= isProgress(recorded);
  }

  /**
   * The calls that a retry can make again without leading to other effects than the journal has: those after the last
   * effect. An effect that did nothing, and whose error ended the step, does not count, because the retry forgets it.
   * One that was still running when the step threw counts from its start, because no later reply can have led to it.
   */
  callsToAskAgain(escapedKeys: readonly string[]): string[] {
    const isForgotten = (key: string) => this.#notPerformed.has(key) && escapedKeys.includes(key);
    let standing = 0;
    for (const [index, { key, role }] of this.#entries.entries()) {
      if (role === "required" && !isForgotten(key)) standing = Math.max(standing, this.#beganAfter.get(key) ?? index);
    }
    return this.#entries.slice(standing).flatMap(({ key, role }) => (role === "reply" ? key : []));
  }

  #append(recorded: SettledOperation): void {
    const { key, kind, outcome } = recorded;
    this.#entries.push({ key, role: kind === "call" ? "reply" : mustBeReplayed(recorded) ? "required" : "other" });
    this.#bytes += ("value" in outcome ? outcome.value : outcome.error).length;
  }
}
