import type { LeaseDefinition, LeaseHandle } from "../agent/lease.ts";
import { decode, type Encoded, type Lease } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import { after, now, within } from "../support/time.ts";
import type { ExecutionEnv } from "./env.ts";
import { HeldLease } from "./held-lease.ts";
import { acquire, leaseDefinition, renew } from "./lease-functions.ts";

/** The waits between attempts to get a lease back before the first step. */
const REGAIN_WAITS_MS = [250, 500, 1000];
/** How long the end of an execution waits for a renewal under way, whose new value the next owner needs. */
const CLOSE_TIMEOUT_MS = 1000;

/**
 * The leases of one execution. They are not released when it ends: from then on the server sends workers tasks to renew
 * or release them.
 */
export class Leases {
  readonly #env: ExecutionEnv;
  readonly #held = new Map<string, HeldLease>();

  constructor(env: ExecutionEnv) {
    this.#env = env;
  }

  /** Renews or takes again each of the run's leases before any step runs. Blocks the run if one is lost. */
  async regainAll(leases: Lease[]): Promise<void> {
    const { agent, stop } = this.#env;
    for (const lease of leases) {
      if (stop.requested) return;
      const definition = leaseDefinition(agent, lease.name);
      if (definition) await this.#regainWithRetries(definition, lease);
      else stop.block("lease_lost", `The run has the lease "${lease.name}", which the agent no longer declares.`);
    }
  }

  async take(definition: LeaseDefinition, id: string, name: string, args: Encoded): Promise<LeaseHandle> {
    // An earlier execution may have stored the lease, and not the end of the operation that took it.
    let value = this.#held.get(id)?.record.value;
    if (value === undefined) {
      const askedAt = now();
      value = await acquire(definition, this.#env.runId, { id, args });
      await this.#add(definition, { id, name, args, value }).granted(value, askedAt);
    }
    return { id, name, value: decode(value) };
  }

  async release(id: string): Promise<void> {
    await this.#held.get(id)?.release();
    this.#held.delete(id);
  }

  /**
   * During a replay the step may ask about a lease that it released later in its journal. It then gets the value in the
   * handle.
   */
  currentValue({ id, value }: LeaseHandle): unknown {
    const held = this.#held.get(id);
    return held ? decode(held.record.value) : value;
  }

  checkExpiry(): void {
    for (const held of this.#held.values()) held.checkExpiry();
  }

  cancelTimers(): void {
    for (const held of this.#held.values()) held.cancelTimers();
  }

  async close(): Promise<void> {
    const timeoutMs = this.#env.stop.revoked ? 0 : CLOSE_TIMEOUT_MS;
    await Promise.all([...this.#held.values()].map((held) => held.stopRenewing(timeoutMs)));
  }

  async reportLost(): Promise<void> {
    await Promise.all([...this.#held.values()].filter(({ lost }) => lost).map((held) => held.sendStatus("lost")));
  }

  #add(definition: LeaseDefinition, { id, name, args, value }: Omit<Lease, "status">): HeldLease {
    const held = new HeldLease(this.#env, definition, { id, name, args, value });
    this.#held.set(id, held);
    return held;
  }

  async #regainWithRetries(definition: LeaseDefinition, lease: Lease): Promise<void> {
    const held = this.#add(definition, lease);
    for (const waitMs of [...REGAIN_WAITS_MS, undefined]) {
      const askedAt = now();
      try {
        const regained = await within(definition.ttlMs, this.#regain(definition, lease));
        if (!regained) throw new Error("there was no answer within its lifetime");
        if (regained.value === undefined) return held.lose("the other system refused to renew it");
        return await held.granted(regained.value, askedAt);
      } catch (error) {
        if (waitMs === undefined) return held.lose(`it could not be had again (${messageOf(error)})`);
        await this.#waitUnlessStopped(waitMs);
        if (this.#env.stop.requested) return;
      }
    }
  }

  async #regain(definition: LeaseDefinition, lease: Lease): Promise<{ value: Encoded | undefined }> {
    const { runId } = this.#env;
    if (lease.status === "held") {
      const value = await renew(definition, runId, lease);
      if (value !== undefined || definition.onPause === "renew") return { value };
    }
    return { value: await acquire(definition, runId, lease) };
  }

  async #waitUnlessStopped(ms: number): Promise<void> {
    const { changes, stop } = this.#env;
    let due = false;
    const cancel = after(ms, () => {
      due = true;
      changes.notify();
    });
    await changes.until(() => due || stop.requested);
    cancel();
  }
}
