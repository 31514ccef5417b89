import type { Note, RunRef, StopTiming } from "../protocol/index.ts";
import { after, type Cancel, elapsedMs, now } from "../support/time.ts";
import { outsideRuns } from "./scope.ts";
import type { WaitingOn } from "./step.ts";
import type { Stop } from "./stop.ts";

/** `stopped` carries the same facts, so a note is worth its write only if the drain, or the commit after it, is slow. */
const SLOW_DRAIN_MS = 250;
const SLOW_CHECKPOINT_MS = 900;

/** Times an entry's drain, and keeps the server told of what it waits on. */
export class Drain {
  waitedOn: Exclude<WaitingOn, "clean_up" | "checkpoint"> | undefined;
  readonly #ref: RunRef;
  readonly #stop: Stop;
  readonly #note: (note: Note) => void;
  #told: { waitingOn: WaitingOn; cause: Stop["cause"] } | undefined;
  #drainedAt: number | undefined;
  #cancelNote: Cancel | undefined;

  constructor(ref: RunRef, stop: Stop, note: (note: Note) => void) {
    this.#ref = ref;
    this.#stop = stop;
    this.#note = note;
  }

  update(waitingOn: WaitingOn): void {
    const { cause, timed } = this.#stop;
    if (this.#told?.waitingOn === waitingOn && this.#told.cause === cause) return;
    this.#told = { waitingOn, cause };
    this.#drainedAt = waitingOn === "checkpoint" ? now() : undefined;
    this.close();
    if (!timed) return;
    if (waitingOn !== "checkpoint" && waitingOn !== "clean_up") this.waitedOn = waitingOn;
    const waitMs = waitingOn === "checkpoint" ? SLOW_CHECKPOINT_MS : SLOW_DRAIN_MS - elapsedMs(this.#stop.signalledAt);
    if (waitMs > 0) this.#cancelNote = outsideRuns(() => after(waitMs, () => this.#tell(waitingOn)));
    else this.#tell(waitingOn);
  }

  /** The stop has been answered, or the drain waits on something else now. */
  close(): void {
    this.#cancelNote?.();
  }

  #tell(waitingOn: WaitingOn): void {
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
