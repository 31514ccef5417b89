import { outsideRuns } from "../execution/scope.ts";
import { statusOf } from "../http/transport.ts";
import { limits, type Note, type RunAnswer, type RunRef } from "../protocol/index.ts";
import { after, type Cancel, now } from "../support/time.ts";
import { isAboutContents, type PostBatch, resendDelayMs } from "./batch-request.ts";
import { NoteLane } from "./note-lane.ts";
import type { Report } from "./report.ts";
import { LARGE_BYTES, type QueueListener, RunQueue } from "./run-queue.ts";

/**
 * Each lane has its own requests, so that none waits behind another's.
 * `urgent`: the small items of runs that are stopping. `bulk`: other small items. `alone`: one run a request, for
 * large items and for the suspects of a refused request; `urgentAlone` is the same for runs that are stopping.
 */
const LANES = {
  urgent: { requests: 2, runs: limits.runsPerBatch, isUrgent: true },
  urgentAlone: { requests: 2, runs: 1, isUrgent: true },
  bulk: { requests: 2, runs: limits.runsPerBatch, isUrgent: false },
  alone: { requests: 2, runs: 1, isUrgent: false },
};
type Lane = keyof typeof LANES;

const SHARED_REQUEST_BYTES = 2 * 1024 * 1024;
/** A hold waits at the gate for the batches under way, so none may take the server long. */
const SHARED_REQUEST_ITEMS = 300;
/** A request that the server keeps failing on may hold something that it cannot digest. */
const SERVER_ERRORS_BEFORE_SPLIT = 3;

/** A request costs the server as much as a dozen items. A worker with few runs has nothing to gain by waiting. */
const PATIENCE = { msForEachRun: 0.1, mostMs: 100 };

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
  readonly #notes: NoteLane;
  /** Those with unanswered items, longest waiting first. */
  readonly #busy = new Set<RunQueue>();
  readonly #inFlight: Record<Lane, number> = { urgent: 0, urgentAlone: 0, bulk: 0, alone: 0 };
  #scheduled = false;
  #cancelTimer: Cancel | undefined;

  constructor(post: PostBatch, listener: OutboxListener) {
    this.#post = post;
    this.#listener = listener;
    this.#notes = new NoteLane(post, listener.report, this.#closed.signal);
  }

  get patienceMs(): number {
    return Math.min(this.#listener.runCount() * PATIENCE.msForEachRun, PATIENCE.mostMs);
  }

  open(ref: RunRef): RunQueue {
    return new RunQueue(ref, this);
  }

  note(note: Note): void {
    outsideRuns(() => this.#notes.add(note));
  }

  wake(queue: RunQueue): void {
    if (this.#closed.signal.aborted) queue.close();
    else this.#busy.add(queue);
    this.#schedule();
  }

  /** The server is back: there is no need to sit out the back-off. */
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
    const time = now();
    const waiting: Record<Lane, RunQueue[]> = { urgent: [], urgentAlone: [], bulk: [], alone: [] };
    for (const queue of this.#busy) {
      if (queue.empty) this.#busy.delete(queue);
      else if (!queue.inFlight && queue.notBefore <= time) waiting[this.#laneOf(queue)].push(queue);
    }
    for (const lane of Object.keys(LANES) as Lane[]) {
      const queues = waiting[lane];
      // Items that could linger go along with one that cannot.
      while (this.#inFlight[lane] < LANES[lane].requests && queues.some(({ dueAt }) => dueAt <= time)) {
        void this.#send(lane, queues.splice(0, fitting(queues, LANES[lane].runs)));
      }
    }
    this.#armTimer(time);
  }

  /** What is due already is waiting for its lane, and the end of a request there flushes again. */
  #armTimer(time: number): void {
    let next = Number.POSITIVE_INFINITY;
    for (const { inFlight, dueAt } of this.#busy) if (!inFlight && dueAt > time) next = Math.min(next, dueAt);
    if (Number.isFinite(next)) this.#cancelTimer = after(Math.ceil(next - time), () => this.#schedule());
  }

  #laneOf(queue: RunQueue): Lane {
    const alone = queue.suspect || queue.bytes > LARGE_BYTES;
    if (this.#listener.isStopping(queue.ref)) return alone ? "urgentAlone" : "urgent";
    return alone ? "alone" : "bulk";
  }

  async #send(lane: Lane, queues: RunQueue[]): Promise<void> {
    this.#inFlight[lane]++;
    try {
      const parts = queues.map((queue) => queue.take()).join(",");
      const { runs, queuedMs = 0 } = await this.#post(
        `{"runs":[${parts}],"notes":[],"urgent":${LANES[lane].isUrgent}}`,
      );
      for (const [index, queue] of queues.entries()) this.#answered(queue, runs[index], queuedMs);
    } catch (error) {
      this.#failed(queues, error);
    }
    for (const queue of queues) {
      queue.inFlight = false;
      if (this.#busy.delete(queue) && !queue.empty) this.#busy.add(queue);
    }
    this.#inFlight[lane]--;
    this.#schedule();
  }

  #answered(queue: RunQueue, answer: RunAnswer | undefined, queuedMs: number): void {
    const { runId, epoch } = queue.ref;
    const own = answer?.runId === runId && answer.epoch === epoch ? answer : undefined;
    if (own?.pause) this.#listener.pause(queue.ref);
    const problem = queue.accept(own?.answers ?? [], queuedMs);
    queue.suspect = false;
    if (problem === undefined) queue.failures = 0;
    else this.#failed([queue], new Error(`Run ${runId}: a write was not stored, and will be sent again: ${problem}`));
  }

  #failed(queues: RunQueue[], error: unknown): void {
    if (this.#closed.signal.aborted) return;
    const failures = Math.max(...queues.map((queue) => ++queue.failures));
    const split = isAboutContents(error) || (statusOf(error) === 500 && failures >= SERVER_ERRORS_BEFORE_SPLIT);
    const notBefore = now() + resendDelayMs(failures);
    for (const queue of queues) {
      queue.suspect ||= split;
      queue.notBefore = notBefore;
    }
    // One failure is an everyday thing, and the next attempt mends it.
    if (failures > 1) this.#listener.report(error);
  }
}

/** How many of the first queues one request can carry: at least one. */
function fitting(queues: RunQueue[], mostRuns: number): number {
  let [bytes, items] = [0, 0];
  const end = queues.findIndex((queue, index) => {
    bytes += queue.bytes;
    items += queue.length;
    return index > 0 && (index === mostRuns || bytes > SHARED_REQUEST_BYTES || items > SHARED_REQUEST_ITEMS);
  });
  return end === -1 ? queues.length : end;
}
