import type { Item, RevokeReason } from "../protocol/index.ts";
import { displayText } from "../support/text.ts";
import { now } from "../support/time.ts";

export type StopCause = Extract<Item, { type: "stopped" }>["cause"];
export type Blocked = Extract<Item, { type: "blocked" }>;

/** A later reason to stop replaces an earlier one only if it comes later here. */
const RANK: StopCause[] = ["park", "handover", "pause"];

/** Why an entry must stop, if it must. Once requested, a stop is never taken back. */
export class Stop {
  cause: StopCause | undefined;
  /** When the entry learnt of `cause`. */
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

  /** The server is timing this stop, as it does a pause or a deploy. */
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

  block(code: Blocked["code"], message: string): void {
    this.blocked ??= { type: "blocked", code, message: displayText(message) };
    this.#onChange();
  }

  revoke(reason: RevokeReason): void {
    if (this.abortsEffects) return;
    this.revoked = reason;
    this.#onChange();
  }
}
