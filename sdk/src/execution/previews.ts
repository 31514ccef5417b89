import { AsyncResource } from "node:async_hooks";
import type { Outcome } from "../protocol/index.ts";
import { after, type Cancel } from "../support/time.ts";
import type { Journal } from "./journal.ts";

/** Says when a step first saw part of a call's result, in terms that a replay can follow. */
export interface PreviewMoment {
  /** The key of the last operation that had settled. */
  after: string | null;
  /** How many other previews had begun since then. */
  rank: number;
}

interface Host {
  /** A journalled call that was delayed may now settle. */
  undelayed(): void;
  /** What the step does next follows from this call's preview. */
  reactingTo(key: string): void;
}

/**
 * A *preview* is the part of a call's result that a step sees before the call has ended, such as the start of a
 * streamed response. If a pause or a crash loses that call, the next attempt may say something else. So nothing that
 * outlasts the execution may follow from a preview until its call is journalled.
 *
 * The journal lists a call where it ended. What the step did about the preview may be listed earlier, so a replay
 * shows each preview at the moment at which it was first shown.
 */
export class Previews {
  /** Set once the step's operations have stopped settling. It must then be shown nothing more of a call. */
  frozen = false;
  /** Set once the step's function has returned or thrown. */
  finished = false;
  /** Each is called when `frozen` is set. */
  readonly onFreeze = new Set<() => void>();
  readonly #host: Host;
  /** The journalled operations that have not settled yet. */
  readonly #unsettled: Map<string, Outcome>;
  /** The calls with a preview that are not journalled yet, each with the function that ends it early. */
  readonly #unjournalled = new Map<string, () => void>();
  readonly #waiting = new Set<{ keys: Set<string>; start(): void }>();
  readonly #toReplay = new Map<string, PreviewMoment & { show(): void }>();
  readonly #delayed = new Map<string, Cancel>();
  #moment: PreviewMoment = { after: null, rank: 0 };

  constructor({ journal }: Journal, host: Host) {
    this.#host = host;
    this.#unsettled = new Map(journal.map(({ key, outcome }) => [key, outcome]));
  }

  /** The step is about to see part of a running call. `cutShort` must end the call with what the step has seen. */
  begin(key: string, cutShort: () => void): PreviewMoment {
    this.#unjournalled.set(key, cutShort);
    return this.#takeMoment();
  }

  /** The step is being given a piece of this call's result. */
  showing(key: string): void {
    this.#host.reactingTo(key);
  }

  /**
   * Calls `start` once every preview so far is journalled, which is never if one is lost. Later previews do not count,
   * so that a step which is always reading something cannot hold `start` back for ever.
   */
  afterJournalled(start: () => void): void {
    if (this.#unjournalled.size === 0) start();
    else this.#waiting.add({ keys: new Set(this.#unjournalled.keys()), start: AsyncResource.bind(start) });
  }

  /** The step's function has ended, and will read no more. Calls `conclude` once what it read is journalled. */
  finish(conclude: () => void): void {
    this.finished = true;
    for (const cutShort of this.#unjournalled.values()) cutShort();
    this.afterJournalled(conclude);
  }

  journalled(key: string): void {
    if (!this.#unjournalled.delete(key)) return;
    for (const waiter of this.#waiting) {
      waiter.keys.delete(key);
      if (waiter.keys.size > 0) continue;
      this.#waiting.delete(waiter);
      waiter.start();
    }
  }

  /** The outcome that a replay is going to give for this key. */
  recorded(key: string): Outcome | undefined {
    return this.#unsettled.get(key);
  }

  /** Has `show` called at `moment`, unless the journalled call settles first. */
  replay(key: string, moment: PreviewMoment, show: () => void): void {
    this.#toReplay.set(key, { ...moment, show });
  }

  /** Shows one replayed preview whose moment has come. Gives false if there is none. */
  showNext(): boolean {
    if (this.#toReplay.size === 0) return false;
    const due = [...this.#toReplay].filter(([, { after }]) => after === null || !this.#unsettled.has(after));
    const [next] = due.sort(([, a], [, b]) => a.rank - b.rank);
    if (!next) return false;
    const [key, { show }] = next;
    this.#toReplay.delete(key);
    this.#takeMoment();
    show();
    return true;
  }

  /**
   * Has the replay wait at a journalled call, neither settling nor skipping it, for `ms` or until `endDelay`. This is for
   * a step that is expected to wait on a timer of its own there, as it did the first time.
   */
  delay(key: string, ms: number): void {
    if (!this.frozen)
      this.#delayed.set(
        key,
        after(ms, () => this.endDelay(key)),
      );
  }

  endDelay(key: string): void {
    this.#delayed.get(key)?.();
    if (this.#delayed.delete(key)) this.#host.undelayed();
  }

  isDelayed(key: string | undefined): boolean {
    return key !== undefined && this.#delayed.has(key);
  }

  freeze(): void {
    this.frozen = true;
    for (const cancel of this.#delayed.values()) cancel();
    for (const listener of this.onFreeze) listener();
  }

  settled(key: string): void {
    this.#unsettled.delete(key);
    this.#toReplay.delete(key);
    this.#moment = { after: key, rank: 0 };
  }

  #takeMoment(): PreviewMoment {
    const moment = this.#moment;
    this.#moment = { ...moment, rank: moment.rank + 1 };
    return moment;
  }
}
