import type { Link, Received } from "../execution/link.ts";
import { outsideRuns } from "../execution/scope.ts";
import type { Answer, Item, Note, RevokeReason, RunRef } from "../protocol/index.ts";
import { limits } from "../protocol/index.ts";
import { after, type Cancel, elapsedMs, now, startStopwatch } from "../support/time.ts";
import { ChunkBatch } from "./chunk-batch.ts";

/**
 * An item larger than this gets a request of its own. It is also the most that one run's smaller items may add to a
 * request.
 */
export const LARGE_BYTES = 256 * 1024;
/** How long an item that is only for display (progress, or the start of a call) may be delayed to share a request. */
const DISPLAY_DELAY_MS = 25;
/**
 * How long a chunk waits for others, of its own run and of the worker's other runs, to share a commit. With less, a few
 * dozen streaming runs would keep a request in flight most of the time, and a pause would have to wait behind it.
 */
const CHUNK_DELAY_MS = 35;
/**
 * On a busy worker a slow step's items may be delayed for longer, but by no more than this fraction of the step's
 * duration.
 */
const DELAY_SHARE_OF_STEP = 0.01;
/** How long an effect's end waits for the run's next item, so that the two share a request. */
const EFFECT_END_DELAY_MS = 2;
/**
 * A run may get ahead of its commits while its unanswered items are fewer and smaller than this. To start its next step
 * early, its last answer or effect's end must also be more recent than `ms`. That bounds the work which a crash loses,
 * and keeps a run of quick steps from blocking the event loop.
 */
const RUN_AHEAD_LIMIT = { items: 16, bytes: 64 * 1024, ms: 20 };

interface Queued {
  type: Item["type"];
  /** Gives the text to send now. */
  json(): string;
  bytes: number;
  /** Only for chunks. */
  batch: ChunkBatch | undefined;
  dueAt: number;
  answered: Promise<Received>;
  resolve(answer: Received): void;
}

export interface QueueListener {
  /** The longest that the items of a slow step may wait to share a request. */
  readonly batchingDelayMs: number;
  /** Called when what the queue has to send has changed. */
  wake(queue: RunQueue): void;
  note(note: Note): void;
}

/**
 * Returns a function that gives the item's JSON at the time of sending. The server works out when the signal came by
 * subtracting `sinceSignalMs` from the time that `stopped` arrives, so that figure must include the time spent in this
 * queue.
 */
function textOf(item: Item): () => string {
  if (item.type === "stopped") {
    const queuedAt = now();
    return () => JSON.stringify({ ...item, sinceSignalMs: item.sinceSignalMs + elapsedMs(queuedAt) });
  }
  const json = JSON.stringify(item);
  return () => json;
}

/**
 * Adds `hasExpired` to an admission. Its age is counted from the earliest moment at which the server can have given it:
 * when the request was sent, plus the time that it spent in the server's queue.
 */
function withExpiry(answer: Answer, msSinceSent: () => number, queuedMs: number): Received {
  const validForMs = answer.type === "admitted" ? answer.validForMs : undefined;
  return validForMs === undefined ? answer : { ...answer, hasExpired: () => msSinceSent() - queuedMs >= validForMs };
}

/** The items of one run and epoch that have no answer yet, in order. */
export class RunQueue implements Link {
  readonly ref: RunRef;
  inFlight = false;
  /** How many requests for the current items have failed. */
  failures = 0;
  notBefore = 0;
  /**
   * Set when a request that it shared was refused. It is then sent by itself, until an answer shows that it was not the
   * cause.
   */
  mustGoAlone = false;
  readonly #listener: QueueListener;
  #items: Queued[] = [];
  #firstSeq = 1;
  /** How many of the first items have been sent. They are sent again unchanged until they are answered. */
  #sent = 0;
  #revoked: RevokeReason | undefined;
  #closed = false;
  /** When the last answer came, or the last effect ended. */
  #heardAt = Number.NEGATIVE_INFINITY;
  #stepBeganAt = now();
  #lastStepMs = 0;
  #sendsWithoutDelay = false;
  /** Set while its only item is an effect's end that waits for the next item. */
  #cancelWait: Cancel | undefined;
  #msSinceSent = startStopwatch();

  constructor(ref: RunRef, listener: QueueListener) {
    this.ref = ref;
    this.#listener = listener;
  }

  get empty(): boolean {
    return this.#items.length === 0;
  }

  get canBeSent(): boolean {
    return !this.empty && !this.inFlight && this.#cancelWait === undefined;
  }

  get length(): number {
    return this.#items.length;
  }

  get hasResult(): boolean {
    return this.#next().some(({ type }) => type === "effect_ended");
  }

  get canSendAhead(): boolean {
    if (this.failures > 0 || this.#revoked || this.#items.length >= RUN_AHEAD_LIMIT.items) return false;
    return this.#items.reduce((sum, { bytes }) => sum + bytes, 0) < RUN_AHEAD_LIMIT.bytes;
  }

  get canRunAhead(): boolean {
    return this.canSendAhead && now() - this.#heardAt < RUN_AHEAD_LIMIT.ms;
  }

  get dueAt(): number {
    if (this.#items.length > limits.itemsPerRun) return this.notBefore;
    const earliest = this.#items.reduce((time, { dueAt }) => Math.min(time, dueAt), Number.POSITIVE_INFINITY);
    return Math.max(this.notBefore, earliest);
  }

  /** The size of the items that the next request would carry. */
  get bytes(): number {
    return this.#next().reduce((sum, { bytes }) => sum + bytes, 0);
  }

  send(item: Item): Promise<Received> {
    if (this.#revoked && (this.#closed || item.type !== "effect_ended")) {
      return Promise.resolve({ type: "revoked", reason: this.#revoked });
    }
    const json = textOf(item);
    const bytes = Buffer.byteLength(json());
    const stale = item.type === "progress" ? this.#unsentProgress() : undefined;
    if (stale) return Object.assign(stale, { json, bytes }).answered;
    const last = this.#items.length > this.#sent ? this.#items.at(-1) : undefined;
    if (item.type === "chunks" && last?.batch?.add(item, last.bytes + bytes)) {
      last.bytes += bytes;
      return last.answered;
    }
    if (item.type === "stopped") this.#dropLastChunks();

    const time = now();
    const dueAt = time + this.#allowedDelayMs(item, time);
    if (item.type === "effect_ended") this.#heardAt = time;
    if (item.type === "checkpoint") [this.#lastStepMs, this.#stepBeganAt] = [time - this.#stepBeganAt, time];
    let resolve: Queued["resolve"] = () => {};
    const answered = new Promise<Received>((settle) => {
      resolve = settle;
    });
    this.#cancelWait?.();
    this.#cancelWait =
      item.type === "effect_ended" && this.empty && this.canSendAhead
        ? outsideRuns(() => after(EFFECT_END_DELAY_MS, () => this.#endWait()))
        : undefined;
    const batch = item.type === "chunks" ? new ChunkBatch(item) : undefined;
    this.#items.push({ type: item.type, json: batch?.json ?? json, bytes, batch, dueAt, answered, resolve });
    this.#listener.wake(this);
    return answered;
  }

  sendWithoutDelay(): void {
    this.#sendsWithoutDelay = true;
    // Chunks wait a moment longer, so that a quick stop can drop them and need not queue behind their request.
    for (const item of this.#items) item.dueAt = item.batch ? now() + CHUNK_DELAY_MS : 0;
    if (!this.empty) this.#listener.wake(this);
  }

  note(note: Note): void {
    // A note that the run is waiting for its checkpoint adds nothing if `stopped` will arrive just as soon.
    const isRedundant = note.type === "draining" && note.waitingOn === "checkpoint" && this.#willStopPromptly;
    if (!isRedundant) this.#listener.note(note);
  }

  /** The next items, as the JSON of a RunBatch. */
  take(): string {
    const items = this.#next();
    this.#sent = items.length;
    this.inFlight = true;
    this.#msSinceSent = startStopwatch();
    const { runId, epoch } = this.ref;
    const head = JSON.stringify({ runId, epoch, firstSeq: this.#firstSeq }).slice(0, -1);
    return `${head},"items":[${items.map(({ json }) => json()).join(",")}]}`;
  }

  /** Takes the answers to what `take` gave. Returns the server's reason if some must be sent again. */
  accept(answers: Answer[], queuedMs: number): string | undefined {
    const again: Queued[] = [];
    let refused = false;
    const retry = answers.slice(0, this.#sent).find((answer) => answer.type === "retry");
    // The items are taken off all at once, because taking one off the front of a long list moves all the others.
    const stored = this.#items.splice(0, retry ? answers.indexOf(retry) : Math.min(answers.length, this.#sent));
    if (stored.length > 0) this.#heardAt = now();
    this.#firstSeq += stored.length;
    this.#sent -= stored.length;
    for (const [index, item] of stored.entries()) {
      const answer = answers[index] as Answer;
      // If an effect's end was refused only because an earlier item was, it is sent again, so that the server records
      // it as a late result.
      if (refused && answer.type === "refused" && item.type === "effect_ended") again.push(item);
      else item.resolve(withExpiry(answer, this.#msSinceSent, queuedMs));
      refused ||= answer.type === "refused";
    }
    const last = answers.slice(0, stored.length).findLast(({ type }) => type === "revoked" || type === "refused");
    if (last) this.revoke(last.type === "revoked" ? last.reason : "lost");
    this.#items.splice(this.#sent, 0, ...again);
    return retry?.message ?? (this.#sent > 0 ? "the server left some items unanswered" : undefined);
  }

  /** Drops the items that have not been sent, except the ends of effects, which the server still needs. */
  revoke(reason: RevokeReason): void {
    this.#revoked = reason;
    for (const item of this.#items.splice(this.#sent)) {
      if (item.type === "effect_ended") this.#items.push(item);
      else item.resolve({ type: "revoked", reason });
    }
    this.#endWait();
  }

  /** The worker has gone: nothing more can be sent. */
  close(): void {
    this.#closed = true;
    this.#revoked ??= "lost";
    this.#sent = 0;
    for (const item of this.#items.splice(0)) item.resolve({ type: "revoked", reason: this.#revoked });
  }

  /**
   * No stored outcome follows these chunks. So either their operation was aborted and they would be retracted, or the
   * replay will emit them again.
   */
  #dropLastChunks(): void {
    const kept = Math.max(this.#sent, this.#items.findLastIndex(({ batch }) => !batch) + 1);
    for (const item of this.#items.splice(kept)) item.resolve({ type: "ok" });
  }

  #endWait(): void {
    this.#cancelWait = undefined;
    this.#listener.wake(this);
  }

  #allowedDelayMs({ type }: Item, time: number): number {
    // The first item of an epoch is never delayed, because it tells the server that the resume worked.
    if (this.#firstSeq === 1 && this.empty) return 0;
    if (type === "chunks") return CHUNK_DELAY_MS;
    if (this.#sendsWithoutDelay) return 0;
    const stepMs = Math.max(this.#lastStepMs, time - this.#stepBeganAt);
    const batchingDelayMs = Math.floor(Math.min(this.#listener.batchingDelayMs, stepMs * DELAY_SHARE_OF_STEP));
    if (type === "progress" || type === "call_started") return Math.max(DISPLAY_DELAY_MS, batchingDelayMs);
    return type === "call_ended" || type === "checkpoint" ? batchingDelayMs : 0;
  }

  /** Whether the last item is `stopped`, and nothing large, failing or already in flight stands in its way. */
  get #willStopPromptly(): boolean {
    const isLast = this.#items.at(-1)?.type === "stopped";
    const isBehindARequest = this.inFlight && this.#sent < this.#items.length;
    return (
      isLast &&
      !isBehindARequest &&
      this.failures === 0 &&
      this.#items.every(({ bytes }) => bytes < RUN_AHEAD_LIMIT.bytes)
    );
  }

  #next(): Queued[] {
    if (this.#sent > 0) return this.#items.slice(0, this.#sent);
    let bytes = 0;
    const end = this.#items.findIndex((item, index) => {
      bytes += item.bytes;
      return index > 0 && (bytes > LARGE_BYTES || index === limits.itemsPerRun);
    });
    return end === -1 ? this.#items : this.#items.slice(0, end);
  }

  /** It looks no further back than one request's worth, so that a step with very many items pays little for each. */
  #unsentProgress(): Queued | undefined {
    const from = Math.max(this.#sent, this.#items.length - limits.itemsPerRun);
    return this.#items.slice(from).findLast(({ type }) => type === "progress");
  }
}
