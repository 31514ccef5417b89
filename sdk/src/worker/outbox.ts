import { outsideRuns } from "../execution/scope.ts";
import { statusOf } from "../http/transport.ts";
import { limits, type Note, type RunAnswer, type RunRef } from "../protocol/index.ts";
import { after, type Cancel, now } from "../support/time.ts";
import { NoteSender } from "./note-sender.ts";
import type { Report } from "./report.ts";
import { isRefusalOfBody, type PostBatch, resendDelayMs } from "./requests.ts";
import { LARGE_BYTES, type QueueListener, RunQueue } from "./run-queue.ts";

/**
 * Requests are divided into four pools, each with its own limit, so that one kind of traffic never waits behind
 * another.
 *
 * `urgent` carries the small items of runs that are stopping, and `bulk` those of other runs. `alone` carries one run
 * in each request, for large items and for runs that were in a refused request. `urgentAlone` does the same for runs
 * that are stopping.
 */
const POOLS = {
  urgent: { requests: 2, runs: limits.runsPerBatch, isUrgent: true },
  urgentAlone: { requests: 2, runs: 1, isUrgent: true },
  bulk: { requests: 2, runs: limits.runsPerBatch, isUrgent: false },
  alone: { requests: 2, runs: 1, isUrgent: false },
};
type Pool = keyof typeof POOLS;
const POOL_NAMES = Object.keys(POOLS) as Pool[];

const SHARED_REQUEST_BYTES = 2 * 1024 * 1024;
/** Placing a hold has to wait for the batches that the server is storing, so each batch must be quick to store. */
const SHARED_REQUEST_ITEMS = 300;
/** After this many 500s each run is sent by itself, in case one run's items are what makes the server fail. */
const SERVER_ERRORS_BEFORE_SPLIT = 3;

/**
 * A busy worker delays the reports of slow steps by up to 100 ms, so that several go in one request: a request costs
 * the server as much as a dozen items. The delay grows with the number of runs, because with few there is nothing to
 * share a request with.
 */
const BATCHING_DELAY = { msForEachRun: 0.1, mostMs: 100 };

/**
 * While a `bulk` request is in flight, the next one waits until it has this many runs, or for this long. An effect's
 * result waits less, because its step may have gone on and a crash would leave the effect unknown.
 */
const GATHERING = { runs: 16, ms: 20, msWithResult: 3 };

export interface OutboxListener {
  runCount(): number;
  isStopping(ref: RunRef): boolean;
  pause(ref: RunRef): void;
  report: Report;
}

/** Gathers what all of a worker's runs send into few requests, and sends each item until it has an answer. */
export class Outbox implements QueueListener {
  readonly #post: PostBatch;
  readonly #listener: OutboxListener;
  readonly #closed = new AbortController();
  readonly #notes: NoteSender;
  /** The queues that have unanswered items. */
  readonly #busy = new Set<RunQueue>();
  /** Those that have changed since the last flush, which puts each in line for the pool that it now belongs to. */
  readonly #changed = new Set<RunQueue>();
  /** Those that are waiting for a request, with the one that has waited longest first. */
  readonly #waiting: Record<Pool, Set<RunQueue>> = {
    urgent: new Set(),
    urgentAlone: new Set(),
    bulk: new Set(),
    alone: new Set(),
  };
  readonly #inFlight: Record<Pool, number> = { urgent: 0, urgentAlone: 0, bulk: 0, alone: 0 };
  #scheduled = false;
  #cancelTimer: Cancel | undefined;

  constructor(post: PostBatch, listener: OutboxListener) {
    this.#post = post;
    this.#listener = listener;
    this.#notes = new NoteSender(post, listener.report, this.#closed.signal);
  }

  get batchingDelayMs(): number {
    return Math.min(this.#listener.runCount() * BATCHING_DELAY.msForEachRun, BATCHING_DELAY.mostMs);
  }

  open(ref: RunRef): RunQueue {
    return new RunQueue(ref, this);
  }

  note(note: Note): void {
    outsideRuns(() => this.#notes.add(note));
  }

  wake(queue: RunQueue): void {
    if (this.#closed.signal.aborted) {
      queue.close();
      return;
    }
    this.#busy.add(queue);
    this.#changed.add(queue);
    this.#schedule();
  }

  /** Ends every queue's back-off. Called when the worker has reconnected to the server. */
  resendNow(): void {
    for (const queue of this.#busy) queue.notBefore = 0;
    this.#schedule();
  }

  notesFlushed(): Promise<void> {
    return this.#notes.flushed();
  }

  close(): void {
    this.#closed.abort();
    this.#cancelTimer?.();
    for (const queue of this.#busy) queue.close();
    this.#busy.clear();
  }

  #schedule(): void {
    if (this.#scheduled || this.#closed.signal.aborted) return;
    this.#scheduled = true;
    outsideRuns(() => setImmediate(() => this.#flush()));
  }

  #flush(): void {
    this.#scheduled = false;
    this.#cancelTimer?.();
    for (const queue of this.#changed) this.#putInLine(queue);
    this.#changed.clear();
    const time = now();
    const next = Math.min(...POOL_NAMES.map((pool) => this.#sendDue(pool, time)));
    if (Number.isFinite(next)) this.#cancelTimer = after(Math.ceil(next - time), () => this.#schedule());
  }

  #putInLine(queue: RunQueue): void {
    const own = queue.canBeSent ? this.#poolOf(queue) : undefined;
    if (queue.empty) this.#busy.delete(queue);
    for (const pool of POOL_NAMES) if (pool !== own) this.#waiting[pool].delete(queue);
    if (own) this.#waiting[own].add(queue);
  }

  /**
   * Sends the pool's due requests, and gives the time at which to look again. A full pool needs no timer, because the
   * end of a request flushes again. As soon as one queue is due, those that could have waited longer are sent with it.
   */
  #sendDue(pool: Pool, time: number): number {
    const waiting = this.#waiting[pool];
    while (this.#inFlight[pool] < POOLS[pool].requests) {
      const isGathering = pool === "bulk" && this.#inFlight.bulk > 0 && waiting.size < GATHERING.runs;
      const dueAt = firstDueAt(waiting, isGathering, time);
      if (dueAt > time) return dueAt;
      const queues = firstThatFit(waiting, POOLS[pool].runs, time);
      for (const queue of queues) waiting.delete(queue);
      void this.#send(pool, queues);
    }
    return Number.POSITIVE_INFINITY;
  }

  #poolOf(queue: RunQueue): Pool {
    const alone = queue.mustGoAlone || queue.bytes > LARGE_BYTES;
    if (this.#listener.isStopping(queue.ref)) return alone ? "urgentAlone" : "urgent";
    return alone ? "alone" : "bulk";
  }

  async #send(pool: Pool, queues: RunQueue[]): Promise<void> {
    this.#inFlight[pool]++;
    try {
      const parts = queues.map((queue) => queue.take()).join(",");
      const { runs, queuedMs = 0 } = await this.#post(
        `{"runs":[${parts}],"notes":[],"urgent":${POOLS[pool].isUrgent}}`,
      );
      for (const [index, queue] of queues.entries()) this.#answered(queue, runs[index], queuedMs);
    } catch (error) {
      this.#failed(queues, error);
    }
    for (const queue of queues) {
      queue.inFlight = false;
      this.#changed.add(queue);
    }
    this.#inFlight[pool]--;
    this.#schedule();
  }

  #answered(queue: RunQueue, answer: RunAnswer | undefined, queuedMs: number): void {
    const { runId, epoch } = queue.ref;
    const own = answer?.runId === runId && answer.epoch === epoch ? answer : undefined;
    if (own?.pause) this.#listener.pause(queue.ref);
    const problem = queue.accept(own?.answers ?? [], queuedMs);
    queue.mustGoAlone = false;
    if (problem === undefined) queue.failures = 0;
    else this.#failed([queue], new Error(`Run ${runId}: a write was not stored, and will be sent again: ${problem}`));
  }

  #failed(queues: RunQueue[], error: unknown): void {
    if (this.#closed.signal.aborted) return;
    const failures = Math.max(...queues.map((queue) => ++queue.failures));
    const split = isRefusalOfBody(error) || (statusOf(error) === 500 && failures >= SERVER_ERRORS_BEFORE_SPLIT);
    const notBefore = now() + resendDelayMs(failures);
    for (const queue of queues) {
      queue.mustGoAlone ||= split;
      queue.notBefore = notBefore;
    }
    // A single failure is common and the next attempt usually succeeds, so only repeated failures are reported.
    if (failures > 1) this.#listener.report(error);
  }
}

/** When the first queue is due. It stops at one that is due already. */
function firstDueAt(queues: Set<RunQueue>, isGathering: boolean, time: number): number {
  let first = Number.POSITIVE_INFINITY;
  for (const queue of queues) {
    const gatheringMs = isGathering ? GATHERING[queue.hasResult ? "msWithResult" : "ms"] : 0;
    first = Math.min(first, queue.dueAt + gatheringMs);
    if (first <= time) break;
  }
  return first;
}

/** The first queues that one request can carry, apart from any that must back off: at least one. */
function firstThatFit(queues: Set<RunQueue>, mostRuns: number, time: number): RunQueue[] {
  const taken: RunQueue[] = [];
  let [bytes, items] = [0, 0];
  for (const queue of queues) {
    if (queue.notBefore > time) continue;
    bytes += queue.bytes;
    items += queue.length;
    if (taken.length > 0 && (taken.length === mostRuns || bytes > SHARED_REQUEST_BYTES || items > SHARED_REQUEST_ITEMS))
      break;
    taken.push(queue);
  }
  return taken;
}
