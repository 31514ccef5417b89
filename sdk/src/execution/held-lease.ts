import type { LeaseDefinition } from "../agent/lease.ts";
import type { Encoded } from "../protocol/index.ts";
import { after, type Cancel, elapsedMs, now, within } from "../support/time.ts";
import { type LeaseRecord, release, renew } from "./lease-functions.ts";
import type { Ownership } from "./ownership.ts";

/** One lease of a run that this worker owns. It renews itself at a third of its lifetime. */
export class HeldLease {
  record: LeaseRecord;
  lost = false;
  readonly #ownership: Ownership;
  readonly #definition: LeaseDefinition;
  #expiresAt = Number.POSITIVE_INFINITY;
  #renewal: Promise<void> = Promise.resolve();
  #renewing = true;
  #cancelRenewal: Cancel | undefined;
  #cancelLapse: Cancel | undefined;

  constructor(ownership: Ownership, definition: LeaseDefinition, record: LeaseRecord) {
    this.#ownership = ownership;
    this.#definition = definition;
    this.record = record;
  }

  /** The other system has granted it. Its clock may have started as early as `askedAt`. */
  async granted(value: Encoded, askedAt: number): Promise<void> {
    const { ttlMs } = this.#definition;
    this.record = { ...this.record, value };
    this.#expiresAt = askedAt + ttlMs;
    this.#arm(askedAt + ttlMs / 3 - now());
    await this.tell("held", askedAt);
  }

  async release(): Promise<void> {
    const askedAt = now();
    // A renewal under way may yet change the value that the release needs.
    await this.stopRenewing(this.#expiresAt - now());
    try {
      await release(this.#definition, this.#ownership.runId, this.record);
    } catch (error) {
      this.#renewing = true;
      this.#arm(0);
      throw error;
    }
    this.#expiresAt = Number.POSITIVE_INFINITY;
    await this.tell("released", askedAt);
  }

  checkLapse(): void {
    if (now() >= this.#expiresAt) this.lose("it expired before it could be renewed");
  }

  /** Stops the entry. The server is told once the drain is over. */
  lose(why: string): void {
    if (this.lost) return;
    this.lost = true;
    this.cancelTimers();
    this.#ownership.stop.block("lease_lost", `The lease "${this.record.name}" is lost: ${why}.`);
  }

  cancelTimers(): void {
    this.#renewing = false;
    this.#cancelRenewal?.();
    this.#cancelLapse?.();
  }

  /** Waits up to `patienceMs` for a renewal that is under way. */
  async stopRenewing(patienceMs: number): Promise<void> {
    this.cancelTimers();
    await within(patienceMs, this.#renewal);
  }

  async tell(status: "held" | "released" | "lost", askedAt = now()): Promise<void> {
    const { ttlMs, onPause } = this.#definition;
    const lease = this.record;
    await this.#ownership.send({ type: "lease", lease, status, ttlMs, onPause, elapsedMs: elapsedMs(askedAt) });
  }

  #arm(renewInMs: number): void {
    if (!this.#renewing || this.lost || this.#ownership.stop.revoked) return;
    this.#cancelLapse?.();
    this.#cancelLapse = after(this.#expiresAt - now(), () => this.lose("it expired before it could be renewed"));
    this.#cancelRenewal = after(renewInMs, () => {
      this.#renewal = this.#renew();
    });
  }

  async #renew(): Promise<void> {
    const askedAt = now();
    const expiresAt = this.#expiresAt;
    try {
      const value = await renew(this.#definition, this.#ownership.runId, this.record);
      if (this.lost || this.#expiresAt !== expiresAt) return;
      if (value === undefined) this.lose("the other system refused to renew it");
      else void this.granted(value, askedAt);
    } catch (error) {
      this.#ownership.report(`The lease "${this.record.name}" could not be renewed`, error);
      this.#arm(this.#definition.ttlMs / 10);
    }
  }
}
