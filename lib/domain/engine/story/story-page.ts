/**
 * Builds one page of a run's story from its events, newest first, and folds its repeats.
 *
 * Nothing here compares operations. The engine records `loop` on each repeat from the end of the second round on, and
 * that says how many rounds lie behind it. A fold begins at the newest such event, and takes in everything back to the
 * first operation of the first round.
 */
import type { EventView } from "@/lib/contract/engine/events";
import type { FoldTotals, StoryEntry, StoryEvent, StoryFold, StoryOperation } from "@/lib/contract/engine/story";
import type { Loop } from "@/sdk/src/protocol";
import { EntryReader, type ReadEntry, totalsOf } from "./entries";
import { sumOf } from "./totals";

export const EVENTS_IN_FOLD = 8;
const MOST_OTHERS_IN_ROUND = 5;

/**
 * In a loop's early rounds the engine may record a shorter cycle inside it, such as A in "A, A, B". From this round on
 * it cannot, so every repeat has the loop's own count, and the rounds back to this one need not be read one by one.
 */
export const STEADY_ROUND = 6;

/** The events of a loop's later rounds, summed. */
export interface Stretch {
  firstEventId: number;
  firstAt: string;
  totals: FoldTotals;
  /** The latest of those that are entries by themselves, oldest first. */
  events: EventView[];
  eventCount: number;
  /** Whether it reaches back to `STEADY_ROUND`. */
  isWhole: boolean;
}

class OpenFold {
  readonly fold: StoryFold;
  /** The round of the oldest repeat that has been read. */
  round: number;
  /** The cycle as of the repeat from which `#taken` counts. Undefined after a stretch, until the next repeat. */
  #anchor: Loop | undefined;
  #taken = 0;
  /** Repeats after the last whole round. */
  #extra = 0;
  #repeatsInAll = 0;
  #othersInRound = 0;

  constructor(loop: Loop, eventId: number, at: string) {
    this.#anchor = loop;
    this.round = loop.times;
    this.fold = {
      type: "fold",
      ...loop,
      firstEventId: eventId,
      lastEventId: eventId,
      firstAt: at,
      lastAt: at,
      totals: sumOf(),
      isPartial: true,
      round: [],
      events: [],
      eventCount: 0,
    };
  }

  take({ entry, mayRepeat, loop }: ReadEntry, eventId: number): void {
    const { fold } = this;
    fold.firstEventId = eventId;
    if (entry.type === "event") {
      this.#addEvents([entry], 1);
      return;
    }
    fold.firstAt = entry.at;
    fold.totals = sumOf(fold.totals, totalsOf(entry));
    const isRepeat = loop !== undefined || (mayRepeat === true && entry.name === this.#expectedName());
    if (isRepeat) this.#count(loop);
    this.#addToRound(entry, isRepeat);
  }

  skip({ firstEventId, firstAt, totals, events, eventCount }: Stretch, ofOpenAttempts: FoldTotals): void {
    Object.assign(this.fold, { firstEventId, firstAt, totals: sumOf(this.fold.totals, totals, ofOpenAttempts) });
    this.#addEvents(
      events.map((event) => ({ type: "event", event })),
      eventCount,
    );
    this.#anchor = undefined;
    this.#taken = 0;
    this.#extra = 0;
    this.#repeatsInAll = Number.POSITIVE_INFINITY;
    this.round = STEADY_ROUND;
  }

  #expectedName(): string | undefined {
    const names = this.#anchor?.names;
    return names?.at(-1 - (this.#taken % names.length));
  }

  #count(loop: Loop | undefined): void {
    this.#anchor ??= loop;
    if (!this.#anchor) return;
    const { names, times } = this.#anchor;
    // The count rises as a round ends, so each earlier repeat with the same count shows one more in an unfinished round.
    const hasSameCount = loop?.times === times && loop.names.length === names.length;
    if (hasSameCount && this.#taken === this.#extra + 1 && this.#taken < names.length) this.#extra += 1;
    this.#taken += 1;
    this.#repeatsInAll += 1;
    const left = times * names.length + this.#extra - this.#taken;
    this.round = Math.floor((left + 1) / names.length);
    this.fold.isPartial = left > 0;
  }

  #addToRound(entry: StoryOperation, isRepeat: boolean): void {
    if (this.#repeatsInAll > this.fold.names.length) return;
    if (isRepeat || ++this.#othersInRound <= MOST_OTHERS_IN_ROUND) this.fold.round.unshift(entry);
  }

  #addEvents(events: StoryEvent[], count: number): void {
    this.fold.events = [...events, ...this.fold.events].slice(-EVENTS_IN_FOLD);
    this.fold.eventCount += count;
  }
}

export class StoryPage {
  /** Oldest first. */
  readonly entries: StoryEntry[] = [];
  readonly #reader = new EntryReader();
  #open: OpenFold | undefined;

  constructor(private readonly options: { limit: number; unfolded: boolean }) {}

  /** A page never ends inside a fold that it could read to its start. */
  get isFull(): boolean {
    return this.entries.length >= this.options.limit && !this.#open;
  }

  /** Whether the page is in the later rounds of a loop, which `skip` can take as one sum. */
  get canSkip(): boolean {
    return this.#open !== undefined && this.#open.round > STEADY_ROUND + 1;
  }

  /** For an event after the page, which may end an operation that began on it. */
  noteLater(event: EventView): void {
    this.#reader.read(event);
  }

  add(event: EventView): void {
    const read = this.#reader.read(event);
    if (!read) return;
    if (!this.#open && read.loop && !this.options.unfolded) {
      this.#open = new OpenFold(read.loop, event.id, event.at);
      this.entries.unshift(this.#open.fold);
    }
    if (!this.#open) {
      this.entries.unshift(read.entry);
      return;
    }
    this.#open.take(read, event.id);
    if (!this.#open.fold.isPartial) this.#open = undefined;
  }

  skip(stretch: Stretch): void {
    this.#open?.skip(stretch, this.#reader.dropEnds());
  }
}
