import type { Note, RunRef, StopTiming } from "../protocol/index.ts";
import { elapsedMs, now } from "../support/time.ts";
import type { WaitingOn } from "./step.ts";
import type { Stop } from "./stop.ts";

/** Times an entry's drain, and keeps the server told of what it waits on. */
export class Drain {
  readonly #ref: RunRef;
  readonly #stop: Stop;
  readonly #note: (note: Note) => void;
  #told: { waitingOn: WaitingOn; cause: Stop["cause"] } | undefined;
  #drainedAt: number | undefined;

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
    if (!timed) return;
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
