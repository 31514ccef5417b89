import { Execution, type LoadAssignment, type WorkerEnv } from "../execution/execution.ts";
import type { Idleness } from "../execution/step.ts";
import type { RevokeReason, RunRef } from "../protocol/index.ts";
import { messageOf } from "../support/text.ts";
import { now, within } from "../support/time.ts";
import type { Outbox } from "./outbox.ts";
import type { RunQueue } from "./run-queue.ts";

const IDLE_CHECK_WHEN_FULL_MS = 100;
/**
 * While there are free slots, idle runs are looked for less often, because checking thousands of executions takes time.
 */
const IDLE_CHECK_MS = 5000;
/** For the same reason, a full worker with many runs skips some of its checks. */
const IDLE_CHECK_MS_FOR_EACH_RUN = 0.25;

const IDLE_MS = 30_000;
/**
 * A full worker parks a run much sooner, because another run may need the slot, perhaps the child that this one waits
 * for.
 */
const IDLE_WHEN_FULL_MS = 200;
/**
 * A run whose next timer is due within this time is not parked, because it would have to be replayed almost at once.
 */
const TIMER_HORIZON_MS = 5000;

interface Slot {
  execution: Execution;
  queue: RunQueue;
  /** Never rejects. */
  freed: Promise<void>;
}

interface Options {
  workerEnv: WorkerEnv;
  outbox: Outbox;
  concurrency: number;
  /** An execution has ended without telling the server. */
  onAbandoned(): void;
}

/**
 * All of a worker's executions, including those that are still fetching their assignment or are draining. One run may
 * have several, while those of older epochs drain.
 */
export class Executions {
  readonly #options: Options;
  readonly #slots = new Map<string, Map<number, Slot>>();
  #idleCheck: NodeJS.Timeout | undefined;
  #checkedAt = 0;
  #count = 0;

  constructor(options: Options) {
    this.#options = options;
  }

  get count(): number {
    return this.#count;
  }

  refs(): RunRef[] {
    return this.#all().map(({ execution }) => execution.ref);
  }

  get({ runId, epoch }: RunRef): Execution | undefined {
    return this.#slots.get(runId)?.get(epoch)?.execution;
  }

  begin({ runId, epoch }: RunRef, load: LoadAssignment): void {
    const epochs = this.#slots.get(runId) ?? new Map<number, Slot>();
    if ([...epochs.keys()].some((known) => known >= epoch)) return;
    for (const older of epochs.keys()) this.revoke({ runId, epoch: older }, "lost");
    const queue = this.#options.outbox.open({ runId, epoch });
    const execution = new Execution(queue.ref, this.#options.workerEnv, queue, load);
    this.#slots.set(runId, epochs.set(epoch, { execution, queue, freed: this.#freeAtEnd(execution) }));
    this.#count++;
    this.#idleCheck ??= setInterval(() => this.#parkIdle(), IDLE_CHECK_WHEN_FULL_MS).unref();
  }

  revoke({ runId, epoch }: RunRef, reason: RevokeReason): void {
    const slot = this.#slots.get(runId)?.get(epoch);
    slot?.execution.revoke(reason);
    slot?.queue.revoke(reason);
  }

  pokeAll(): void {
    for (const { execution } of this.#all()) execution.poke();
  }

  /** Hands back the runs that it has now: it lets steps end if they do within the grace, and signals the rest. */
  async handOver(graceMs: number): Promise<void> {
    const slots = this.#all();
    for (const { execution } of slots) {
      if ((execution.idleness?.nextTimerMs ?? 0) > graceMs) execution.signal("handover");
      else execution.finishStep();
    }
    const allFreed = Promise.all(slots.map(({ freed }) => freed));
    await within(graceMs, allFreed);
    for (const { execution } of slots) execution.signal("handover");
    await allFreed;
  }

  /** Gives up on the remaining executions. Effects in flight keep running, but their results are not sent. */
  abandon(): void {
    for (const { execution, queue } of this.#all()) {
      execution.abandon();
      queue.close();
    }
    this.#stopIdleCheck();
  }

  #all(): Slot[] {
    return [...this.#slots.values()].flatMap((epochs) => [...epochs.values()]);
  }

  async #freeAtEnd(execution: Execution): Promise<void> {
    const { runId, epoch } = execution.ref;
    const fault = await execution.ended.catch((cause) => new Error(`Run ${runId}: ${messageOf(cause)}`, { cause }));
    const epochs = this.#slots.get(runId);
    epochs?.delete(epoch);
    this.#count--;
    if (epochs?.size === 0) this.#slots.delete(runId);
    if (this.#slots.size === 0) this.#stopIdleCheck();
    if (!fault) return;
    execution.abandon();
    this.#options.workerEnv.report(fault);
    this.#options.onAbandoned();
  }

  #parkIdle(): void {
    const full = this.#count >= this.#options.concurrency;
    if (now() - this.#checkedAt < (full ? this.#count * IDLE_CHECK_MS_FOR_EACH_RUN : IDLE_CHECK_MS)) return;
    this.#checkedAt = now();
    for (const { execution } of this.#all()) {
      const { idleness } = execution;
      if (idleness && shouldPark(idleness, full)) execution.signal("park");
    }
  }

  #stopIdleCheck(): void {
    clearInterval(this.#idleCheck);
    this.#idleCheck = undefined;
  }
}

/**
 * Whether to park a run that is only waiting, which means handing it back to the server to free its slot. The server
 * assigns it again when the wait can end.
 */
function shouldPark({ forMs, nextTimerMs }: Idleness, slotsFull: boolean): boolean {
  return nextTimerMs > TIMER_HORIZON_MS && forMs >= (slotsFull ? IDLE_WHEN_FULL_MS : IDLE_MS);
}
