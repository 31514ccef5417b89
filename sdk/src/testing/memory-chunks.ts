import type { Journal } from "../execution/journal.ts";
import type { Assignment, Encoded, Item } from "../protocol/index.ts";

type Chunks = Extract<Item, { type: "chunks" }>;

/** What a reader of one run would be left with, once it had applied the retractions. */
export class MemoryChunks {
  readonly #ofPastSteps: Encoded[] = [];
  #ofStep: Chunks[] = [];

  get standing(): Encoded[] {
    return [...this.#ofPastSteps, ...this.#ofStep.flatMap(({ values }) => values)];
  }

  add(item: Chunks): void {
    this.#ofStep.push(item);
  }

  /** Retracts the chunks of what has left the journal, and tells the replay which others it must not send again. */
  forReplay({ journal, unknownEffects }: Journal): Pick<Assignment, "journal" | "unknownEffects" | "stream"> {
    const known = new Set(journal.map(({ key }) => key));
    this.#ofStep = this.#ofStep.filter(({ key }) => key === undefined || known.has(key));
    const counts = new Map(this.#ofStep.flatMap(({ key, emitted }) => (emitted ? [[key, emitted] as const] : [])));
    return {
      journal: journal.map((entry) => (counts.has(entry.key) ? { ...entry, emitted: counts.get(entry.key) } : entry)),
      unknownEffects,
      stream: { emitted: counts.get(undefined) ?? 0, bytes: 0 },
    };
  }

  /** The chunks of a call that the step left open are retracted. */
  endStep({ journal }: Pick<Journal, "journal">): void {
    const stands = new Set([undefined, ...journal.map(({ key }) => key)]);
    for (const { key, values } of this.#ofStep.splice(0)) if (stands.has(key)) this.#ofPastSteps.push(...values);
  }
}
