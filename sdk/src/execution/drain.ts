import type { Note, RunRef, StopTiming } from "../protocol/index.ts";
import { after, type Cancel, elapsedMs, now } from "../support/time.ts";
import { outsideRuns } from "./scope.ts";
import type { WaitingOn } from "./step.ts";
import type { Stop } from "./stop.ts";

/**
 * A `draining` note is sent only once the drain, or the commit that follows it, has taken this long. For a quick drain
 * the note would be a wasted write, because the `stopped` item carries the same facts.
 */
const SLOW_DRAIN_MS = 250;
const SLOW_CHECKPOINT_MS = 900;

/** Times an execution's drain, and keeps the server told of what it waits on. */
export class Drain {
  waitedOn: Exclude<WaitingOn, "clean_up" | "checkpoint"> | undefined;
  readonly #ref: RunRef;
  readonly #stop: Stop;
  readonly #note: (note: Note) => void;
  #last: { waitingOn: WaitingOn; cause: Stop["cause"] } | undefined;
  #drainedAt: number | undefined;
  #cancelNote: Cancel | undefined;

  constructor(ref: RunRef, stop: Stop, note: (note: Note) => void) {
    this.#ref = ref;
    this.#stop = stop;
    this.#note = note;
  }

  update(waitingOn: WaitingOn): void {
    const { cause, timed } = this.#stop;
    if (this.#last?.waitingOn === waitingOn && this.#last.cause === cause) return;
    this.#last = { waitingOn, cause };
    this.#drainedAt = waitingOn === "checkpoint" ? now() : undefined;
    this.close();
    if (!timed) return;
    if (waitingOn !== "checkpoint" && waitingOn !== "clean_up") this.waitedOn = waitingOn;
    const waitMs = waitingOn === "checkpoint" ? SLOW_CHECKPOINT_MS : SLOW_DRAIN_MS - elapsedMs(this.#stop.signalledAt);
    if (waitMs > 0) this.#cancelNote = outsideRuns(() => after(waitMs, () => this.#sendNote(waitingOn)));
    else this.#sendNote(waitingOn);
  }

  /** The stop has been answered, or the drain waits on something else now. */
  close(): void {
    this.#cancelNote?.();
  }

  #sendNote(waitingOn: WaitingOn): void {
    const { sinceSignalMs, drainMs } = this.timing();
    const drained = waitingOn === "checkpoint" ? { drainMs } : {};
    this.#note({ type: "draining", ...this.#ref, waitingOn, sinceSignalMs, ...drained });
  }

  timing(): Required<StopTiming> {
    const { signalledAt } = this.#stop;
    const drainMs = Math.round((this.#drainedAt ?? now()) - signalledAt);
    return { sinceSignalMs: elapsedMs(signalledAt), drainMs };
  }
}
