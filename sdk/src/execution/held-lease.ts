import type { LeaseDefinition } from "../agent/lease.ts";
import type { Encoded } from "../protocol/index.ts";
import { after, type Cancel, elapsedMs, now, within } from "../support/time.ts";
import type { ExecutionEnv } from "./env.ts";
import { type LeaseRecord, release, renew } from "./lease-functions.ts";

/** One lease of a run that this worker owns. It renews itself at a third of its lifetime. */
export class HeldLease {
  record: LeaseRecord;
  lost = false;
  readonly #env: ExecutionEnv;
  readonly #definition: LeaseDefinition;
  #expiresAt = Number.POSITIVE_INFINITY;
  #renewal: Promise<void> = Promise.resolve();
  #renewing = true;
  #cancelRenewal: Cancel | undefined;
  #cancelExpiry: Cancel | undefined;

  constructor(env: ExecutionEnv, definition: LeaseDefinition, record: LeaseRecord) {
    this.#env = env;
    this.#definition = definition;
    this.record = record;
  }

  /**
   * Records that the other system has granted or renewed the lease. Its lifetime is counted from `askedAt`, the
   * earliest moment at which it can have begun.
   */
  async granted(value: Encoded, askedAt: number): Promise<void> {
    const { ttlMs } = this.#definition;
    this.record = { ...this.record, value };
    this.#expiresAt = askedAt + ttlMs;
    this.#setTimers(askedAt + ttlMs / 3 - now());
    await this.sendStatus("held", askedAt);
  }

  async release(): Promise<void> {
    const askedAt = now();
    // A renewal under way may yet change the value that the release needs.
    await this.stopRenewing(this.#expiresAt - now());
    try {
      await release(this.#definition, this.#env.runId, this.record);
    } catch (error) {
      this.#renewing = true;
      this.#setTimers(0);
      throw error;
    }
    this.#expiresAt = Number.POSITIVE_INFINITY;
    await this.sendStatus("released", askedAt);
  }

  checkExpiry(): void {
    if (now() >= this.#expiresAt) this.lose("it expired before it could be renewed");
  }

  /** Stops the execution. The server is told once the drain is over. */
  lose(why: string): void {
    if (this.lost) return;
    this.lost = true;
    this.cancelTimers();
    this.#env.stop.block("lease_lost", `The lease "${this.record.name}" is lost: ${why}.`);
  }

  cancelTimers(): void {
    this.#renewing = false;
    this.#cancelRenewal?.();
    this.#cancelExpiry?.();
  }

  /** Waits up to `timeoutMs` for a renewal that is under way. */
  async stopRenewing(timeoutMs: number): Promise<void> {
    this.cancelTimers();
    await within(timeoutMs, this.#renewal);
  }

  async sendStatus(status: "held" | "released" | "lost", askedAt = now()): Promise<void> {
    const { ttlMs, onPause } = this.#definition;
    const lease = this.record;
    await this.#env.send({ type: "lease", lease, status, ttlMs, onPause, elapsedMs: elapsedMs(askedAt) });
  }

  #setTimers(renewInMs: number): void {
    if (!this.#renewing || this.lost || this.#env.stop.revoked) return;
    this.#cancelExpiry?.();
    this.#cancelExpiry = after(this.#expiresAt - now(), () => this.lose("it expired before it could be renewed"));
    this.#cancelRenewal = after(renewInMs, () => {
      this.#renewal = this.#renew();
    });
  }

  async #renew(): Promise<void> {
    const askedAt = now();
    const expiresAt = this.#expiresAt;
    try {
      const value = await renew(this.#definition, this.#env.runId, this.record);
      if (this.lost || this.#expiresAt !== expiresAt) return;
      if (value === undefined) this.lose("the other system refused to renew it");
      else void this.granted(value, askedAt);
    } catch (error) {
      this.#env.report(`The lease "${this.record.name}" could not be renewed`, error);
      this.#setTimers(this.#definition.ttlMs / 10);
    }
  }
}
