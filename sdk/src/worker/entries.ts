import { Entry, type Host, type Load } from "../execution/entry.ts";
import type { RevokeReason, RunRef } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import { now, within } from "../support/time.ts";
import type { Outbox } from "./outbox.ts";
import { PARKING_CHECK_MS, shouldPark, UNHURRIED_CHECK_MS } from "./parking.ts";
import type { RunQueue } from "./run-queue.ts";

interface Slot {
  entry: Entry;
  queue: RunQueue;
  /** Never rejects. */
  freed: Promise<void>;
}

interface Options {
  host: Host;
  outbox: Outbox;
  concurrency: number;
  /** An entry has ended without telling the server. */
  onAbandoned(): void;
}

/** The entries that a worker is executing, fetching or draining. A run may have older epochs still draining. */
export class Entries {
  readonly #options: Options;
  readonly #slots = new Map<string, Map<number, Slot>>();
  #parking: NodeJS.Timeout | undefined;
  #checkedAt = 0;
  #count = 0;

  constructor(options: Options) {
    this.#options = options;
  }

  get count(): number {
    return this.#count;
  }

  refs(): RunRef[] {
    return this.#all().map(({ entry }) => entry.ref);
  }

  get({ runId, epoch }: RunRef): Entry | undefined {
    return this.#slots.get(runId)?.get(epoch)?.entry;
  }

  begin({ runId, epoch }: RunRef, load: Load): void {
    const epochs = this.#slots.get(runId) ?? new Map<number, Slot>();
    if ([...epochs.keys()].some((known) => known >= epoch)) return;
    for (const older of epochs.keys()) this.revoke({ runId, epoch: older }, "lost");
    const queue = this.#options.outbox.open({ runId, epoch });
    const entry = new Entry(queue.ref, this.#options.host, queue, load);
    this.#slots.set(runId, epochs.set(epoch, { entry, queue, freed: this.#freeAtEnd(entry) }));
    this.#count++;
    this.#parking ??= setInterval(() => this.#parkIdle(), PARKING_CHECK_MS).unref();
  }

  revoke({ runId, epoch }: RunRef, reason: RevokeReason): void {
    const slot = this.#slots.get(runId)?.get(epoch);
    slot?.entry.revoke(reason);
    slot?.queue.revoke(reason);
  }

  pokeAll(): void {
    for (const { entry } of this.#all()) entry.poke();
  }

  /** Hands back the runs that it has now: it lets steps end if they do within the grace, and signals the rest. */
  async handOver(graceMs: number): Promise<void> {
    const slots = this.#all();
    for (const { entry } of slots) {
      if ((entry.idleness?.nextTimerMs ?? 0) > graceMs) entry.signal("handover");
      else entry.finishStep();
    }
    const allFreed = Promise.all(slots.map(({ freed }) => freed));
    await within(graceMs, allFreed);
    for (const { entry } of slots) entry.signal("handover");
    await allFreed;
  }

  /** Gives up on what is left. Effects in flight run on, but their results have nowhere to go. */
  abandon(): void {
    for (const { entry, queue } of this.#all()) {
      entry.revoke("lost");
      queue.close();
    }
    this.#stopParking();
  }

  #all(): Slot[] {
    return [...this.#slots.values()].flatMap((epochs) => [...epochs.values()]);
  }

  async #freeAtEnd(entry: Entry): Promise<void> {
    const { runId, epoch } = entry.ref;
    const fault = await entry.ended.catch((cause) => new Error(`Run ${runId}: ${messageOf(cause)}`, { cause }));
    const epochs = this.#slots.get(runId);
    epochs?.delete(epoch);
    this.#count--;
    if (epochs?.size === 0) this.#slots.delete(runId);
    if (this.#slots.size === 0) this.#stopParking();
    if (!fault) return;
    entry.revoke("lost");
    this.#options.host.report(fault);
    this.#options.onAbandoned();
  }

  #parkIdle(): void {
    const full = this.#count >= this.#options.concurrency;
    if (!full && now() - this.#checkedAt < UNHURRIED_CHECK_MS) return;
    this.#checkedAt = now();
    for (const { entry } of this.#all()) {
      const { idleness } = entry;
      if (idleness && shouldPark(idleness, full)) entry.signal("park");
    }
  }

  #stopParking(): void {
    clearInterval(this.#parking);
    this.#parking = undefined;
  }
}
