import type { Item, RevokeReason } from "../protocol/index.ts";
import { displayText } from "../support/text.ts";
import { now } from "../support/time.ts";

export type StopCause = Extract<Item, { type: "stopped" }>["cause"];
export type Blocked = Extract<Item, { type: "blocked" }>;

/**
 * The causes of a stop, from weakest to strongest. Only a stronger one replaces the current cause. To *park* a run is
 * to hand it back because it is only waiting, so that another run can have its slot.
 */
const RANK: StopCause[] = ["park", "handover", "pause"];

/** Why an execution must stop, if it must. Once requested, a stop is never taken back. */
export class Stop {
  cause: StopCause | undefined;
  /** When the execution learnt of `cause`. */
  signalledAt = 0;
  blocked: Blocked | undefined;
  revoked: RevokeReason | undefined;
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get requested(): boolean {
    return this.cause !== undefined || this.blocked !== undefined || this.revoked !== undefined;
  }

  /** True for a pause or a hand-over, whose duration the server measures against the agent's budget. */
  get timed(): boolean {
    return (this.cause === "pause" || this.cause === "handover") && this.revoked === undefined;
  }

  get abortsEffects(): boolean {
    return this.revoked === "killed" || this.revoked === "aborted";
  }

  signal(cause: StopCause): void {
    if (this.cause !== undefined && RANK.indexOf(cause) <= RANK.indexOf(this.cause)) return;
    this.cause = cause;
    this.signalledAt = now();
    this.#onChange();
  }

  block(code: Blocked["code"], message: string, mismatch?: Blocked["mismatch"]): void {
    this.blocked ??= { type: "blocked", code, message: displayText(message), ...(mismatch && { mismatch }) };
    this.#onChange();
  }

  revoke(reason: RevokeReason): void {
    if (this.abortsEffects) return;
    this.revoked = reason;
    this.#onChange();
  }
}
